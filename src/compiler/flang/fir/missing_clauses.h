// The passes for directives and clauses that Flang cannot lower.
#pragma once

#include "compiler/flang/fir/unit.h"

namespace ferry::flang {

void lowerAtomicComparisons(Unit& unit);
void lowerTaskReductions(Unit& unit);
void copyDefaultPrivates(Unit& unit);
void alignAllocations(Unit& unit);
void computeDependencesInRegions(Unit& unit);
void dropUnusedHostVariables(Unit& unit);
void tellKernelsApart(Unit& unit);

}  // namespace ferry::flang
