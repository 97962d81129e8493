#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// Flang takes each thread's copy of a firstprivate array from the heap, and fills it through its
// runtime. This drops the copy of an array that the construct only reads, and puts a small one on
// the stack.
void simplifyPrivateArrays(const fir::Module& device);

}  // namespace ferry::driver
