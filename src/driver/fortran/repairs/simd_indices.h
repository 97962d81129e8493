#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// After a `simd` loop, Flang stores the index's last value in the region's own copy of the index,
// which is then thrown away. That store would make the threads of a team share the variable, and
// cost the kernel its fast shape, so this removes it.
void dropUnreadSimdIndices(const fir::Module& device);

}  // namespace ferry::driver
