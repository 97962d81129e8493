#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Rewrites the calls that the device runtime cannot take as they are: variadic ones, those with
// Fortran's external names, and those through a pointer that may be a host function's.
void lowerLibraryCalls(llvm::Module& module, Context& context);

// Whether any function is 'declare target indirect'.
bool hasIndirectFunctions(const llvm::Module& module);

}  // namespace ferry::passes
