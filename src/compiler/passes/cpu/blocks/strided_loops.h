#pragma once

#include "compiler/passes/cpu/blocks/team_values.h"

namespace ferry::passes::cpu {

// Makes one such loop the team's. Returns whether there was one.
bool claimStridedLoop(Stretches& stretches, const PhiSet& varying);

}  // namespace ferry::passes::cpu
