#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::sim {

// Records each kernel's stack size, and guards the stack against recursion and variable sizes.
void checkStacks(llvm::Module& module, Context& context);

}  // namespace ferry::passes::sim
