#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// Warns of a `teams` reduction into a scalar that is firstprivate on the `target` around it.
// Nothing can read such a result.
void warnOfLostReductions(const fir::Module& host);

}  // namespace ferry::driver
