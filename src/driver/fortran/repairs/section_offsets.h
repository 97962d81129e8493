#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// To find where a mapped section such as a(:, i, j) starts, Flang multiplies the array's extents,
// but takes that of a dimension with a single subscript to be 1. So it maps the wrong elements.
void repairSectionOffsets(const fir::Module& host);

}  // namespace ferry::driver
