#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// When a region uses an allocatable component of a variable that is mapped whole, Flang adds maps
// for that component, and then maps nothing else of the variable. This maps the rest again.
// If the variable has a mapper, Flang calls it on each piece between those components, and crashes;
// the mapper is then left to do it all.
void repairWholeVariables(const fir::Module& module);

}  // namespace ferry::driver
