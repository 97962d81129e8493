#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Lists the target regions in context.kernels(), each with its source line.
void findKernels(llvm::Module& module, Context& context);

}  // namespace ferry::passes
