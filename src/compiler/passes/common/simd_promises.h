// For a simd loop, and Clang for some others, the front ends promise LLVM that no iteration depends
// on another. That is false when the iterations use a private array: there is only one for all
// lanes, and a vectorised loop would lose updates. Without the promise LLVM checks for itself.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/passes/context.h"

namespace ferry::passes {

// For code that gains little from vectors. The request to vectorise goes too, or LLVM would warn.
void withdrawSimdPromises(llvm::Function& function);
void withdrawAllSimdPromises(llvm::Module& module, Context& context);

// Only from the loops that may write to a private array. Scalars must be in registers by now.
void withdrawFalseSimdPromises(llvm::Module& module, Context& context);

}  // namespace ferry::passes
