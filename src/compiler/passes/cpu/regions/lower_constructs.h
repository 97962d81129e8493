#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

// Gives Clang's regions and all reductions the form that constructs.h describes, and removes or
// defines the runtime calls that need no runtime.
void lowerConstructs(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
