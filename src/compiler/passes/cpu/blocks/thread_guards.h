#pragma once

#include "compiler/passes/cpu/blocks/team_values.h"

namespace ferry::passes::cpu {

// Finds one test such as `if (t < half)`, `if (t == 0)` or `if (first + t < n)`, and makes what it
// guards a stretch that only those threads run. Returns whether there was one.
bool separateGuardedCode(Stretches& stretches, const PhiSet& varying);

}  // namespace ferry::passes::cpu
