#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Records what the front end says of each kernel: generic or SPMD, and its bounds on threads and
// teams.
void readKernelEnvironments(llvm::Module& module, Context& context);

}  // namespace ferry::passes
