#pragma once

#include <llvm/IR/Function.h>

namespace ferry::passes {

// Returns whether some array now has only constant subscripts, so that SROA can take it apart.
bool pickFromShortArrays(llvm::Function& function);

}  // namespace ferry::passes
