#pragma once

#include "passes/context.h"

namespace ferry::passes {

// Turns each call of reduction_call.h into one of devicert/reduction.cpp, and says how much scratch
// memory each kernel needs.
void lowerReductions(llvm::Module& module, Context& context);

}  // namespace ferry::passes
