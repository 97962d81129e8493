#pragma once

#include "passes/context.h"

namespace ferry::passes::cpu {

void loopBlockKernels(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
