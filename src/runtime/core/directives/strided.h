// Strided sections in `target update`.
#pragma once

#include <vector>

#include "abi/offload.h"
#include "runtime/mapping/plan.h"

namespace ferry::runtime {

// Appends a clause for each contiguous part of the section. `more_members` says whether the next
// item is a member of the same structure.
void expandStrided(const mapping::Clause& section, bool more_members,
                   std::vector<mapping::Clause>& clauses);

// Clang passes a section whose only strides are variables as if it had none.
void refuseLostStrides(const abi::Items& items);

}  // namespace ferry::runtime
