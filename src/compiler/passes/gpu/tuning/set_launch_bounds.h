#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Tells the optimiser and the code generator the largest block that each kernel is launched with,
// in place of what the front ends assumed.
void setLaunchBounds(llvm::Module& module, Context& context);

}  // namespace ferry::passes
