#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// Flang cannot reduce an array whose size is not a constant on a GPU, where a copy for each thread
// would not fit in the heap anyway. This drops the copies, and makes each `a(i) = a(i) + x` and
// `a = a + x` atomic. It fails, at the line, on any other use of such an array.
void repairArrayReductions(const fir::Module& gpu);

}  // namespace ferry::driver
