#pragma once

#include "driver/fortran/fir/ir.h"
#include "driver/fortran/source_scan.h"

namespace ferry::driver {

// Warns where a program reads a value that it will not get: the result of a `teams` reduction that
// OpenMP throws away, or what Flang drops of a loop.
void warnOfLostValues(const fir::Module& host, const SourceScan& scan);

}  // namespace ferry::driver
