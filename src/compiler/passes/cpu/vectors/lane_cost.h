#pragma once

#include "compiler/passes/cpu/vectors/lane_plan.h"

namespace ferry::passes::cpu {

// Weighs what runs on whole vectors against what is still done lane by lane. Returns how many
// iterations to run side by side, or 0 if the loop would be no faster.
unsigned lanesWorthUsing(const LanePlan& plan, unsigned vector_bytes);

}  // namespace ferry::passes::cpu
