#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Folds the functions that Flang makes of teams and distribute back into their kernel. Flang hands
// variables from one to the next through structures of stack addresses, which on AMD are 32 bits
// wide and could not follow a variable into shared memory.
void inlineTeamCode(llvm::Module& module, Context& context);

}  // namespace ferry::passes
