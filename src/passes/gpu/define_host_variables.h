#pragma once

#include "passes/context.h"

namespace ferry::passes {

// Defines and exports those variables of devicert/host_variables.h that optimised code still uses.
void defineHostVariables(llvm::Module& module, Context& context);

}  // namespace ferry::passes
