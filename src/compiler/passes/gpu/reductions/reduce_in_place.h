#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Turns the updates of the arrays that abi/reduced_array.h marks into atomic ones.
void reduceInPlace(llvm::Module& module, Context& context);

}  // namespace ferry::passes
