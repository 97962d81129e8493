#pragma once

#include <llvm/IR/Function.h>

namespace ferry::passes {

// Has LLVM unroll each loop of a few trips over a short private array. For before the math library
// is linked, whose inlined functions make such a loop look too long.
void unrollLoopsOverShortArrays(llvm::Function& function);

// Returns whether some array now has only constant subscripts, so that SROA can take it apart.
bool pickFromShortArrays(llvm::Function& function);

}  // namespace ferry::passes
