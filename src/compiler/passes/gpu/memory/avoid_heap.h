// Keeps small temporaries off the device's heap: see common/blocks_to_stack.h.
#pragma once

#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/context.h"

namespace ferry::passes {

// Those that show before inlining, so that the kernel's shape does not suffer for them.
void avoidHeap(llvm::Module& module, Context& context);

// Whether any will be left, by a trial. `allocating` are the callees that lead to malloc or free.
bool willUseHeap(llvm::Function& kernel, const FunctionSet& allocating, Context& context);

// LLVM's pipeline, and then those that show after it. Remarks on what stays.
void optimizeAndAvoidHeap(llvm::Module& module, Context& context);

}  // namespace ferry::passes
