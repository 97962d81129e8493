#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

// Flang emits code for x86 as it does for a GPU. This turns its regions into forks, and its loops,
// whose bodies are callbacks, into loops like those of Clang.
void lowerFlangConstructs(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
