#include "backends/sim/hooks.h"

#include <csignal>

#include "backends/sim/team.h"
#include "support/clock.h"

namespace ferry::backends::sim {
namespace {

using abi::sim::Site;
using abi::sim::Stop;

template <auto Method, typename... Arguments>
auto forward(abi::sim::Team* team, Arguments... arguments) {
  return (static_cast<Team*>(team)->*Method)(arguments...);
}

__attribute__((preserve_most)) void checkAccess(abi::sim::Team* team, const Site* site,
                                                const void* address, uint64_t bytes,
                                                uint32_t alignment, abi::sim::Access kind) {
  static_cast<Team*>(team)->checkAccess(site, address, bytes, alignment, kind);
}

[[gnu::noinline]] void preemptBelow(Team* team, const Site* site, bool only_waits) {
  team->preempt(site, only_waits, static_cast<const char*>(__builtin_frame_address(0)));
}

// Spills the registers that outlive a call, so that all of the thread's state is on its stack.
[[clang::disable_tail_calls]] void preempt(abi::sim::Team* team, const Site* site,
                                           uint32_t only_waits) {
  __builtin_unwind_init();
  preemptBelow(static_cast<Team*>(team), site, only_waits != 0);
}

void stop(abi::sim::Team* opaque, const Site* site, Stop reason) {
  Team& team = *static_cast<Team*>(opaque);
  switch (reason) {
    case Stop::Exit: team.exitThread();
    case Stop::Trap: team.stop({Fault::Kind::Trap, site});
    case Stop::Unreachable: team.stop({Fault::Kind::Unreachable, site});
    case Stop::StackOverflow: team.stop({Fault::Kind::StackOverflow, site});
  }
}

// A thread that watches the clock is not stuck.
uint64_t nanoseconds(abi::sim::Team* team, const Site* /*site*/) {
  team->progressed = true;
  return monotonicNanoseconds();
}

struct sigaction earlier_actions[NSIG];

// A host fault happens again on return, and then meets the action that it would have met.
void passOn(int signal, siginfo_t* info, void* context) {
  const struct sigaction& earlier = earlier_actions[signal];
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    sigaction(signal, &earlier, nullptr);
    if (info->si_code <= 0) raise(signal);  // it was sent, and would not recur
  } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(signal, info, context);
  } else {
    earlier.sa_handler(signal);
  }
}

// Catches what the checks in the code cannot: a division, a write to a constant, a wild pointer
// where host memory is allowed. It leaves by switching fibers, so the signal is never blocked.
void onSignal(int signal, siginfo_t* info, void* context) {
  Team* team = Team::current();
  if (!team || info->si_code <= 0) return passOn(signal, info, context);
  if (signal == SIGFPE) team->stop({Fault::Kind::DivisionByZero});
  team->stopOnBadAddress(info->si_addr);
}

bool catchSignals() {
  struct sigaction action{};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  for (int signal : {SIGSEGV, SIGBUS, SIGFPE}) sigaction(signal, &action, &earlier_actions[signal]);
  return true;
}

constexpr abi::sim::Hooks kHooks = {
    .team = []() -> abi::sim::Team* { return Team::current(); },
    .access = checkAccess,
    .barrier = forward<&Team::barrier>,
    .arrive = forward<&Team::arrive>,
    .exchange = forward<&Team::exchange>,
    .converge = forward<&Team::converge>,
    .preempt = preempt,
    .stop = stop,
    .nanoseconds = nanoseconds,
};

}  // namespace

const abi::sim::Hooks& hooks() {
  [[maybe_unused]] static const bool caught = catchSignals();
  return kHooks;
}

}  // namespace ferry::backends::sim
