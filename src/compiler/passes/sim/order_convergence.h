#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::sim {

void orderConvergence(llvm::Module& module, Context& context);

}  // namespace ferry::passes::sim
