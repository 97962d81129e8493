#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Hides all but the kernels and the variables that the host looks up, and drops what is then
// unused.
void internalize(llvm::Module& module, Context& context);

}  // namespace ferry::passes
