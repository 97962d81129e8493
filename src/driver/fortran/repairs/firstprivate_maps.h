#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// Flang brings the original of a firstprivate variable to the device with a map `tofrom`. If the
// variable is mapped already, the copy starts from the device's old value. This makes that map a
// private one, as Clang's is, which is also not copied back.
void repairFirstprivateMaps(const fir::Module& host);

}  // namespace ferry::driver
