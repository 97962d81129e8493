#pragma once

#include "compiler/passes/gpu/shapes/strided_loops.h"

namespace ferry::passes {

// Has LLVM unroll a short loop, which each thread runs many times, until it loads that many bytes
// at once.
void batchLoads(const StridedLoop& loop, uint64_t bytes_in_flight);

// An inner loop whose length differs between threads, such as a sparse row, is often short. LLVM
// would unroll it so far that most of it ran in the remainder, one load at a time.
void batchUnevenLoops(llvm::Function& kernel);

}  // namespace ferry::passes
