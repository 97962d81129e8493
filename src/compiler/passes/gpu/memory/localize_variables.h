#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Puts on the stack what the front ends ask the runtime to allocate: the local variables that Clang
// fears another thread might see, and tasks. share_variables.h later moves the few that one does.
void localizeVariables(llvm::Module& module, Context& context);

}  // namespace ferry::passes
