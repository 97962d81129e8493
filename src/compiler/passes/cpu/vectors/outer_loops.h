// How many iterations of a loop should run side by side through its inner loops, which LLVM's
// vectoriser never does.
#pragma once

#include "compiler/passes/cpu/vectors/lane_plan.h"

namespace ferry::passes::cpu {

// Unrolls the rows that the lanes of this loop will read as tiles. Returns whether it had any.
bool prepareRows(llvm::BasicBlock& header);

// Returns the number of lanes, or 0 when lanes would not pay.
unsigned widenOuterLoop(const LanePlan& plan, unsigned vector_bytes);

}  // namespace ferry::passes::cpu
