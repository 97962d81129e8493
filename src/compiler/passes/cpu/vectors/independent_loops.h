// What follows from a loop's iterations being independent. Loops must be rotated and in LCSSA form.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include <string>

namespace ferry::passes::cpu {

// A local variable is otherwise taken for a private one, which each iteration uses in turn.
void markSharedByTeam(llvm::AllocaInst& variable);
bool isSharedByTeam(const llvm::AllocaInst& variable);

// What every iteration reads before it writes anything, no iteration may write: a captured pointer,
// say, or a field of a Fortran descriptor. Returns whether it moved any such load out of a loop.
bool hoistInvariantLoads(llvm::Function& function);

// An assumed-shape array's stride is only known at run time, and is nearly always one element.
// Gives each loop over such arrays a second version for that case. Returns whether there was one.
bool addContiguousVersions(llvm::Function& function);

// Tells LLVM that the loop needs no alias checks. Returns the obstacle, if there is one.
std::string declareIndependent(llvm::Loop& loop);

}  // namespace ferry::passes::cpu
