#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

void tuneKernels(llvm::Module& module, Context& context);

}  // namespace ferry::passes
