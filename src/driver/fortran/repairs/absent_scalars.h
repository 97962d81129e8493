#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// Flang passes an optional scalar argument to a kernel by value, so the host reads one that is
// absent, and `present` is true in the kernel. This passes a flag along with it.
void repairAbsentScalars(const fir::Module& module);

}  // namespace ferry::driver
