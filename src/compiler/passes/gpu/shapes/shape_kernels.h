#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Rewrites each kernel that it can into one of the fast shapes of abi::KernelMode, and says in
// remarks which shape it got. The others are left as they are, for the general device runtime.
void shapeKernels(llvm::Module& module, Context& context);

}  // namespace ferry::passes
