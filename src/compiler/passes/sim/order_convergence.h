#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::sim {

// Tells the simulator where the diverged lanes of a warp come together again.
void orderConvergence(llvm::Module& module, Context& context);

}  // namespace ferry::passes::sim
