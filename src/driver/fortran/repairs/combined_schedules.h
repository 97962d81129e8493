#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// With `schedule` or `dist_schedule` on `distribute parallel do`, Flang's host code shares the loop
// among only the teams or only the threads, and the others repeat it. This drops those clauses, so
// that the loop is static, as on a device.
void dropCombinedSchedules(const fir::Module& host);

}  // namespace ferry::driver
