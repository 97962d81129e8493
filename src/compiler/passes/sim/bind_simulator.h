#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::sim {

// Gives the image the interface of abi/simulator.h.
void bindSimulator(llvm::Module& module, Context& context);

}  // namespace ferry::passes::sim
