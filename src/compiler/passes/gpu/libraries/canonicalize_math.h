#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Spells each math function one way, whichever front end and vendor it came from: as an LLVM
// intrinsic where there is one, and otherwise by its libm name, known to touch no memory.
void canonicalizeMath(llvm::Module& module, Context& context);

}  // namespace ferry::passes
