#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// In device code, Flang compiles `y = 2 * y` for an allocatable y to a temporary on the heap and a
// call that may reallocate y. OpenMP forbids reallocating a mapped array, so this leaves Flang a
// plain assignment, which it turns into a loop.
void simplifyMappedAssignments(const fir::Module& device);

// The descriptor of a mapped array of derived type points to the host's description of that type.
// This gives Fortran's runtime descriptors that point to the device's.
void repairTypeDescriptions(const fir::Module& device);

}  // namespace ferry::driver
