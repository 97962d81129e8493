#pragma once

#include "passes/context.h"
#include "passes/gpu/shapes/reduction_call.h"
#include "passes/gpu/shapes/strided_loops.h"

namespace ferry::passes {

// Gives an integer array, which the loop only adds to, one table for each team in place of a copy
// for each thread: see devicert/table.cpp. `reduction` is over the whole grid; it goes if it is
// left with no items.
void shareTables(const ReductionCall& reduction, const StridedLoop& loop, Context& context);

}  // namespace ferry::passes
