#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>
#include "compiler/passes/openmp/synchronization.h"

namespace ferry::passes {

using openmp::LockRole;
// The guard of a static variable counts as a lock too.
LockRole lockRoleOf(const llvm::Instruction& instruction);

// The instructions after which a thread's turn is over.
using StretchEnds = llvm::SetVector<llvm::Instruction*>;

// Gives the code after each acquire, all of one function, a copy that only the threads which come
// from there run, until they hold no lock. A copy ends early at a return, and at an instruction for
// which `waits` is true. An acquire gets no copy and no ends if no path unlocks before that.
std::vector<StretchEnds> copyStretches(llvm::ArrayRef<llvm::Instruction*> acquires,
                                       llvm::function_ref<bool(const llvm::Instruction&)> waits);

}  // namespace ferry::passes
