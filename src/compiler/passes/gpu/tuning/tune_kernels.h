#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Uses what can be proved of a whole kernel once LLVM has inlined and optimised it.
void tuneKernels(llvm::Module& module, Context& context);

}  // namespace ferry::passes
