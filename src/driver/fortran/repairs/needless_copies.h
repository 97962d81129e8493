#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// Flang maps an array of any derived type through a mapper that it makes up, one component of one
// element at a time. A type with no allocatable or pointer in it is mapped in one piece instead.
void dropFlatMappers(const fir::Module& host);

}  // namespace ferry::driver
