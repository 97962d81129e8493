#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// Flang cannot tell that a private or reduction copy overlaps nothing else, nor that two components
// differ. So `t = t + x(:, i)` takes a temporary from the heap in every iteration. This writes such
// an assignment as a loop.
void avoidArrayTemporaries(const fir::Module& device);

}  // namespace ferry::driver
