#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// A GPU's loader runs no constructors or destructors, so this gathers those of the device's global
// variables into two kernels, which the host runtime launches.
void constructVariables(llvm::Module& module, Context& context);

}  // namespace ferry::passes
