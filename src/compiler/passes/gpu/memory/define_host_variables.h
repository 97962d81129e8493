#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Defines and exports those variables of device/openmp/host_variables.h that optimised code still
// uses.
void defineHostVariables(llvm::Module& module, Context& context);

}  // namespace ferry::passes
