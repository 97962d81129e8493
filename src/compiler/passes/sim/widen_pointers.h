#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::sim {

// Keeps the layout of AMD's 32-bit pointers in memory, now that all pointers have 64 bits.
void widenPointers(llvm::Module& module, Context& context);

}  // namespace ferry::passes::sim
