#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Moves the stack variables that another thread may reach to memory where it can: those that the
// main thread of a generic kernel shares with a parallel region, and those of copyprivate.
void shareVariables(llvm::Module& module, Context& context);

}  // namespace ferry::passes
