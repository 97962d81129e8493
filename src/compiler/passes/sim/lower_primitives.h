#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::sim {

// Replaces the vendor's intrinsics with reads of the team's state and calls to the simulator.
void lowerPrimitives(llvm::Module& module, Context& context);

}  // namespace ferry::passes::sim
