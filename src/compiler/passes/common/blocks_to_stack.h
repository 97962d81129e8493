// Flang takes the temporaries of array constructors, masks, function results and copied arguments
// from the heap, however small. In a loop that costs far more than the work on them.
#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// The first parameter of each is the size, and the address.
struct HeapFunctions {
  llvm::StringRef allocate = "malloc";
  llvm::StringRef release = "free";
};

// Moves each small block of constant size whose address stays within its function. Returns whether
// there were any.
bool moveBlocksToStack(llvm::Function& function, const HeapFunctions& heap = {});

}  // namespace ferry::passes
