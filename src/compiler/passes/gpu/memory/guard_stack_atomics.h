#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// NVIDIA's atomic instructions fault on a thread's own stack. In kernels that have stack variables,
// this gives each atomic that might meet one a plain path for that case.
void guardStackAtomics(llvm::Module& module, Context& context);

}  // namespace ferry::passes
