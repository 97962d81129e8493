#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// When Flang offloads `do concurrent`, it passes every scalar by value. The result of a `reduce` is
// then lost, and so is any other assignment. This maps such scalars both ways.
void repairConcurrentScalars(const fir::Module& module);

}  // namespace ferry::driver
