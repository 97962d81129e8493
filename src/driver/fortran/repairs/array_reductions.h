#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// Flang cannot reduce an array whose size is not a constant on a GPU, where a copy for each thread
// would not fit in the heap anyway. This drops the copies. Each `a(i) = a(i) + x` and `a = a + x`
// becomes a call of devicert/arrays/fortran_arrays.cpp, and any other update is made atomic. It
// fails, at the line, on a use of such an array that is not an update.
void repairArrayReductions(const fir::Module& gpu, bool warn);

}  // namespace ferry::driver
