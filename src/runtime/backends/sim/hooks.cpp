#include "runtime/backends/sim/hooks.h"

#include <mutex>

#include "runtime/backends/common/fault_signals.h"
#include "runtime/backends/sim/team.h"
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
    case Stop::DivisionByZero: team.stop({Fault::Kind::DivisionByZero, site});
  }
}

// A thread that watches the clock is not stuck.
uint64_t nanoseconds(abi::sim::Team* team, const Site* /*site*/) {
  team->progressed = true;
  return monotonicNanoseconds();
}

// Catches what the checks in the code cannot: a division, a write to a constant, a wild pointer
// where host memory is allowed.
void onFault(const siginfo_t& fault, const ucontext_t& /*context*/) {
  Team* team = Team::current();
  if (!team || isTrap(fault)) return;
  if (fault.si_signo == SIGFPE) team->stop({Fault::Kind::DivisionByZero});
  team->stopOnBadAddress(fault.si_addr);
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
  static constinit std::once_flag caught;
  std::call_once(caught, catchFaults, onFault);
  return kHooks;
}

}  // namespace ferry::backends::sim
