#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes::cpu {

// A private copy of an array may be far larger than any thread's stack.
void moveLargeLocalsToHeap(llvm::Module& module, Context& context);

}  // namespace ferry::passes::cpu
