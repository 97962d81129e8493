#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// When Flang offloads `do concurrent ... reduce(+: r)`, it passes r by value, so the result is
// lost.
void repairConcurrentReduce(const fir::Module& module);

}  // namespace ferry::driver
