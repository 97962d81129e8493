// The signals by which the processor reports a fault, for devices whose kernels run on it.
#pragma once

#include <ucontext.h>

#include <csignal>

namespace ferry::backends {

// Call it once for a handler. It must return at once from a fault that is not its own kernel's.
// The signal then goes to whatever action the program had set. It is not blocked meanwhile, so a
// handler may leave by switching stacks.
using FaultHandler = void (*)(const siginfo_t& fault, const ucontext_t& context);
void catchFaults(FaultHandler handler);

// Whether the program had a handler of its own for the signal.
bool programHandles(int signal);

// An illegal instruction, or the one that a trap compiles to.
bool isTrap(const siginfo_t& fault);

}  // namespace ferry::backends
