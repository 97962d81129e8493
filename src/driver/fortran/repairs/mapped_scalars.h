#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// Flang sometimes makes a scalar implicitly firstprivate although a map clause names it, and the
// region's assignments to it are lost. This has the region use the mapped variable.
void repairMappedScalars(const fir::Module& module);

}  // namespace ferry::driver
