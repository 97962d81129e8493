// Calls into code that is not instrumented: what it allocates, reads and writes.
#pragma once

#include "compiler/passes/checker/hooks.h"

namespace ferry::passes::checker {

// Says that whatever the call's pointers lead to may be written, unless the callee only reads.
void noteDeviceCall(llvm::CallBase& call, Hooks& hooks);

// The same on the host, where the C, C++ and Fortran libraries' own functions are known exactly.
void noteHostCall(llvm::CallBase& call, Hooks& hooks);

}  // namespace ferry::passes::checker
