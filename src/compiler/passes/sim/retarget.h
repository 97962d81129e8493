#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::sim {

// Turns a GPU module that uses no GPU intrinsic into an x86 one.
void retarget(llvm::Module& module, Context& context);

}  // namespace ferry::passes::sim
