// Takes finished cpu code, and gives the same code with attributes that make a crash happen where
// the runtime can explain it. A frame larger than a page is touched a page at a time as it grows,
// or it could step over the end of the stack into other data. Code that the optimiser has ruled
// out, such as a store through a constant null pointer, traps instead of running into the next
// function.
#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

void catchCrashes(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
