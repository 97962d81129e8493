#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Turns the front ends' reduction calls, and their helpers, into the form of reduction_call.h.
void describeReductions(llvm::Module& module, Context& context);

}  // namespace ferry::passes
