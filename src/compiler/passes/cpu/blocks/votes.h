#pragma once

#include "compiler/passes/cpu/blocks/team_values.h"

namespace ferry::passes::cpu {

// Makes each branch of the team's depend on team values alone. Returns one for which that cannot be
// done, or null.
const llvm::Instruction* voteOnBranches(const Stretches& stretches, const PhiSet& varying);

}  // namespace ferry::passes::cpu
