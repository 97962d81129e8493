#pragma once

#include "passes/context.h"

namespace ferry::passes {

// Flang takes each thread's copy of a reduction array from the heap. On the stack, later passes see
// that it is private, and a GPU's heap could not hold one for every thread anyway.
void moveReductionCopiesToStack(llvm::Module& module, Context& context);

}  // namespace ferry::passes
