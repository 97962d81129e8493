// Whether a region is only a loop, so that no program can tell how many teams or threads ran it.
#pragma once

#include <llvm/ADT/SetVector.h>

#include <string>

#include "compiler/passes/cpu/loops/worksharing.h"

namespace ferry::passes::cpu {

// What stands in the way; empty when nothing does. `region` stands for the fork's own: for teams
// it is a copy with the inner parallel regions inlined.
std::string obstacleToSpreading(const Fork& fork, llvm::Function& region);

// As a firstprivate counter does, whose values show how the iterations were shared out.
bool mayCarryPrivateState(llvm::Function& region, const Worksharing& loop);

// Whether it writes nothing but its function's own variables.
bool isPrivate(const llvm::Instruction& instruction);

using Instructions = llvm::SmallSetVector<llvm::Instruction*, 16>;

// From a call of kBeginCombine to that of kEndCombine, both included.
Instructions combiningStep(llvm::Instruction& begin);

// Those that write only the function's own variables, which no other thread sees, need no lock.
void unlockPrivateCombines(llvm::Function& function);

}  // namespace ferry::passes::cpu
