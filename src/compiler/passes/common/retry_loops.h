// Atomic updates that are written as a loop around a compare-and-swap. Flang writes most updates
// so, and Clang those that convert a type.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace ferry::passes {

// Whether the block does nothing but retry this operation until it succeeds.
bool isRetryLoop(llvm::AtomicCmpXchgInst& swap, llvm::PHINode& expected);

// What the operation gives when it succeeds, having found `old`.
llvm::Value* outcomeOf(llvm::IRBuilder<>& builder, llvm::AtomicCmpXchgInst& successful,
                       llvm::Value* old);

// Puts one atomic instruction in its place, if there is one for the update. The loop then ends
// after one trip, and is left for LLVM to remove.
bool replaceRetryLoop(llvm::AtomicCmpXchgInst& swap);

}  // namespace ferry::passes
