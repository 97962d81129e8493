#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// Prepares the worksharing loops that are left for the device runtime: gives dynamic loops their
// stack space, keeps the strides of static ones from overflowing, and marks Flang's ordered loops.
void lowerLoops(llvm::Module& module, Context& context);

}  // namespace ferry::passes
