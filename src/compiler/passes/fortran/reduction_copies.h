#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/passes/context.h"

namespace ferry::passes {

// Flang takes each thread's copy of a reduction array from the heap, even if its size is constant.
// On the stack, later passes see that it is private; a GPU's heap could not hold them all anyway.
// common/blocks_to_stack.h cannot do this: the copies may be large, and hide in descriptors.
void moveReductionCopiesToStack(llvm::Module& module, Context& context);

// Whether this is such a copy whose size was not constant. A function has one of each at a time.
bool isVariableReductionCopy(const llvm::AllocaInst& local);

}  // namespace ferry::passes
