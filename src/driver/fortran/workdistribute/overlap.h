#pragma once

#include "driver/fortran/workdistribute/statement.h"

namespace ferry::driver::workdistribute {

// False only if computing one element of the right side cannot read another element of the left.
bool readsWhatItOverwrites(const Statement& statement);

}  // namespace ferry::driver::workdistribute
