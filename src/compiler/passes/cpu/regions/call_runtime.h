#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

// Turns the forks that are left into calls of the back end, and gives each kernel the one
// parameter that it is launched with.
void callTheRuntime(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
