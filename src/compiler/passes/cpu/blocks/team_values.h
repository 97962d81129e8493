// What is the same for all threads of a team is computed once, in the team's blocks.
#pragma once

#include "compiler/passes/cpu/blocks/stretches.h"

namespace ferry::passes::cpu {

using PhiSet = llvm::SetVector<llvm::PHINode*>;

// Moves such instructions in front of their stretches. Returns the phis in the team's blocks that
// still differ from thread to thread.
PhiSet hoistTeamValues(const Stretches& stretches);

}  // namespace ferry::passes::cpu
