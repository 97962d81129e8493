#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// When a region uses an allocatable component of a variable that is mapped whole, Flang adds maps
// for that component, and then maps nothing else of the variable. This maps the rest again.
void repairWholeVariables(const fir::Module& module);

}  // namespace ferry::driver
