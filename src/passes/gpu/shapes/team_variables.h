// The local variables of a team's sequential code, once every thread runs that code.
//
// One that no parallel region writes has the same value in all threads, so each keeps a copy in
// its registers. So does one that only reductions write, if they give every thread the result.
// The others go to shared memory.
#pragma once

#include "passes/context.h"

namespace ferry::passes {

// Keeps LLVM from treating the kernel's present variables as private. Call it before any parallel
// region is inlined.
void pinTeamVariables(llvm::Function& kernel);

// False when shared memory cannot hold those that need it.
bool placeTeamVariables(llvm::Function& kernel, Context& context);

}  // namespace ferry::passes
