// The local variables of a team's sequential code, once every thread runs that code.
//
// One that no parallel region writes has the same value in all threads, so each keeps a copy in
// its registers. So does one that only reductions write, if they give every thread the result.
// The others go to shared memory.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/passes/context.h"

namespace ferry::passes {

// Keeps LLVM from treating the kernel's present variables as private. Call it before any parallel
// region is inlined.
void pinTeamVariables(llvm::Function& kernel);

inline constexpr llvm::StringLiteral kPin = "__ferry_pin";  // the call that does so
bool isPinned(llvm::AllocaInst& variable);
void unpin(llvm::AllocaInst& variable);
// The most shared memory that those may need which are not a reduction's copies.
uint64_t pinnedBytes(llvm::Function& kernel);

// Leaves those that no region writes to each thread.
void copyUnwrittenVariables(llvm::Function& kernel, Context& context);

// Places the others. False when shared memory cannot hold those that need it.
bool placeTeamVariables(llvm::Function& kernel, Context& context);

}  // namespace ferry::passes
