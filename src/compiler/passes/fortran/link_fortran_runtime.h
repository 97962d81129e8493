#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Supplies the _FortranA* routines that device code calls, from src/device/fortran, and reports
// each statement that needs one which devices do not have.
void linkFortranRuntime(llvm::Module& module, Context& context);

}  // namespace ferry::passes
