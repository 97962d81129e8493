#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::checker {

// Gives each function with a loop a second version for the race check, so that neither version's
// loops hold the other's tests.
void splitByRaces(llvm::Module& module, Context& context);

}  // namespace ferry::passes::checker
