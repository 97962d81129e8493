#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// Flang cannot reduce an array whose size is not a constant on a GPU, where a copy for each thread
// would not fit in the heap anyway. This drops the copies. The updates of a sum or a real product
// become calls of devicert/arrays/fortran_arrays.cpp, and any others are made atomic. It fails, at
// the line, on a use of such an array that is not an update.
void repairArrayReductions(const fir::Module& gpu, bool warn);

}  // namespace ferry::driver
