// Once a stretch is a loop over the threads, what a thread keeps for a later stretch needs a place
// of its own: an element of an array of the team's, unless it is cheaper to compute again.
#pragma once

#include "compiler/passes/cpu/blocks/team_values.h"

namespace ferry::passes::cpu {

// Afterwards a stretch uses only team values, the thread's number, its own values and variables.
// `most_threads` bounds the size of the team. Returns the bytes of all the arrays.
uint64_t keepThreadValues(const Stretches& stretches, const PhiSet& varying, uint32_t most_threads);

}  // namespace ferry::passes::cpu
