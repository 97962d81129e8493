#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

void findKernels(llvm::Module& module, Context& context);

}  // namespace ferry::passes
