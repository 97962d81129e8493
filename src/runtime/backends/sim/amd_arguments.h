#pragma once

#include "runtime/backends/sim/gpu.h"

namespace ferry::backends::sim {

// Describes the grid where AMD code looks for it.
void writeAmdArguments(abi::sim::Team& team, const Grid& grid);

}  // namespace ferry::backends::sim
