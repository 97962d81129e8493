#pragma once

#include <vector>

#include "mapping/plan.h"

namespace ferry::runtime {

// Appends a clause for each contiguous part of a strided section in a `target update`.
void expandStrided(const mapping::Clause& section, std::vector<mapping::Clause>& clauses);

}  // namespace ferry::runtime
