#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Reports, at their source lines, what the finished module uses and a GPU cannot supply: undefined
// symbols, a few constructs, and arithmetic that is wider than double precision.
void checkGpuSupport(llvm::Module& module, Context& context);

}  // namespace ferry::passes
