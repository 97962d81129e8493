#pragma once

#include "passes/gpu/shapes/strided_loops.h"

namespace ferry::passes {

// Has LLVM unroll a short loop, which each thread runs many times, until it loads that many bytes
// at once.
void batchLoads(const StridedLoop& loop, uint64_t bytes_in_flight);

}  // namespace ferry::passes
