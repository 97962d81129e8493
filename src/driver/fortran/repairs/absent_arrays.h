#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// For an optional assumed-shape argument that is absent, Flang maps a descriptor that it has not
// initialised, and `present` is true in the kernel. This gives that descriptor a null address, by
// which the kernel knows.
void repairAbsentArrays(const fir::Module& module);

}  // namespace ferry::driver
