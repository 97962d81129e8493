#pragma once

#include "compiler/passes/common/call_graph.h"

namespace ferry::passes {

// Marks the pointers that a kernel loads from memory as pointing to global memory, which they do if
// none of its `functions` gives away an address of the stack or of shared memory. The code
// generators know this only of the kernel's parameters. Returns whether it marked any.
bool inferGlobalPointers(llvm::Function& kernel, const FunctionSet& functions);

}  // namespace ferry::passes
