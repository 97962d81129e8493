// Takes an inner loop that sums a math function along a row, as a softmax does, and runs the
// function on vector lanes. LLVM leaves such a loop scalar, because its sum has to keep its order:
//
//   for (j = 0; j < n; j++)            for (j = 0; j < n; j += 16)
//     sum += exp(row[j]);        ->      terms = exp(row[j : 16]), sum += terms[0], ...
#pragma once

#include "compiler/passes/context.h"
#include "compiler/passes/cpu/vectors/lane_plan.h"

namespace ferry::passes::cpu {

// The trips of the plan's inner loop, if that is such a loop and the plan's own lanes would have to
// gather from their rows; else null.
const llvm::SCEV* lengthOfRows(const LanePlan& plan);

// Returns the places of the loops that it widened.
std::vector<SourceLocation> widenLongRows(llvm::Function& function, Context& context);

}  // namespace ferry::passes::cpu
