#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

void unrollTreeSteps(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
