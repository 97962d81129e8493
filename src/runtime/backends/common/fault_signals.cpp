#include "runtime/backends/common/fault_signals.h"

#include <array>
#include <atomic>

#include "abi/host.h"

namespace ferry::backends {
namespace {

constinit std::array<std::atomic<FaultHandler>, 2> handlers{};  // cpu's and sim's
constinit std::atomic<size_t> handler_count = 0;
struct sigaction earlier_actions[NSIG];

// Does what the kernel would have done with the program's action.
void passOn(int signal, siginfo_t* info, void* context) {
  struct sigaction earlier = earlier_actions[signal];
  bool sent = info->si_code <= 0;
  if (!programHandles(signal)) {
    if (sent && earlier.sa_handler == SIG_IGN) return;
    sigaction(signal, &earlier, nullptr);
    if (sent) raise(signal);  // a fault happens again by itself
    return;
  }
  if (earlier.sa_flags & SA_RESETHAND) earlier_actions[signal].sa_handler = SIG_DFL;
  if (!(earlier.sa_flags & SA_NODEFER)) sigaddset(&earlier.sa_mask, signal);
  pthread_sigmask(SIG_BLOCK, &earlier.sa_mask, nullptr);
  if (earlier.sa_flags & SA_SIGINFO)
    earlier.sa_sigaction(signal, info, context);
  else
    earlier.sa_handler(signal);
}

void onSignal(int signal, siginfo_t* info, void* context) {
  if (info->si_code > 0)
    for (FaultHandler handler : handlers)
      if (handler) handler(*info, *static_cast<ucontext_t*>(context));
  passOn(signal, info, context);
}

}  // namespace

void catchFaults(FaultHandler handler) {
  size_t index = handler_count++;
  handlers.at(index) = handler;
  if (index != 0) return;
  struct sigaction action{};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  for (int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL})
    sigaction(signal, &action, &earlier_actions[signal]);
  if (abi::kThisHost == abi::Host::Arm) sigaction(SIGTRAP, &action, &earlier_actions[SIGTRAP]);
}

bool isTrap(const siginfo_t& fault) {
  return fault.si_signo == SIGILL || fault.si_signo == SIGTRAP;
}

bool programHandles(int signal) {
  return earlier_actions[signal].sa_handler != SIG_DFL &&
         earlier_actions[signal].sa_handler != SIG_IGN;
}

}  // namespace ferry::backends
