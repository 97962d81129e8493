#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Hands a thread's OpenMP state (device/openmp/region.h) down the call stack, as a new first
// parameter of every function that needs it, and of every function and call that goes through a
// pointer.
void passThreadState(llvm::Module& module, Context& context);

}  // namespace ferry::passes
