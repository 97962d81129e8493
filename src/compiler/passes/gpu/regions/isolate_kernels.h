#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

void isolateKernels(llvm::Module& module, Context& context);

}  // namespace ferry::passes
