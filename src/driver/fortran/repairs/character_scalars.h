#pragma once

#include "driver/fortran/fir/ir.h"
#include "driver/fortran/source_scan.h"

namespace ferry::driver {

// To OpenMP a character variable is no scalar, so with no clause it is mapped both ways. Flang
// passes one of length 1 by value, and loses what the kernel assigns to it.
void repairCharacterScalars(const fir::Module& module, const SourceScan& scan);

}  // namespace ferry::driver
