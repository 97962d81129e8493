#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Makes generic those SPMD kernels whose parallel region writes a variable of the team, as
// lastprivate does. In an SPMD kernel each thread would write a copy of its own.
void demoteKernels(llvm::Module& module, Context& context);

}  // namespace ferry::passes
