// Giving a stack variable another home.
#pragma once

#include <llvm/IR/Instructions.h>

namespace ferry::passes {

// One slot for the team. With `main_thread_only`, other threads keep the variable on their stack.
void moveToSharedMemory(llvm::AllocaInst& variable, bool main_thread_only);

// It is freed when the function returns, or allocates the variable anew.
void moveToHeap(llvm::AllocaInst& variable);

// Makes the function work on a stack variable of its own in place of a byval or sret parameter.
void copyParameterToVariable(llvm::Argument& parameter);

}  // namespace ferry::passes
