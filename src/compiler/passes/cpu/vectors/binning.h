// Loops that turn reals into subscripts of a private array, as a histogram does.
//
// Two lanes may update the same element, so the updates stay scalar. The subscripts are worked out
// on vectors, two groups of iterations ahead, so that no update waits for its address.
#pragma once

#include "compiler/passes/cpu/vectors/lane_plan.h"

namespace ferry::passes::cpu {

// Returns whether it was such a loop. If so, the plan and its analyses are out of date.
bool widenSubscripts(const LanePlan& plan);

}  // namespace ferry::passes::cpu
