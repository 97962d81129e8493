#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

enum class Side { Host, Device };

// Compiles each `target teams workdistribute` to ordinary target regions, the same ones on both
// sides. Flang's own lowering crashes on allocatable and assumed-shape arrays, reads the host's
// descriptors on the device, and drops statements at -O0.
void lowerWorkdistribute(const fir::Module& module, Side side, bool warn);

}  // namespace ferry::driver
