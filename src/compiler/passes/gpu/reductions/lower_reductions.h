#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Turns each call of reduction_call.h into one of device/openmp/reduction.cpp, and says how much
// scratch memory each kernel needs.
void lowerReductions(llvm::Module& module, Context& context);

}  // namespace ferry::passes
