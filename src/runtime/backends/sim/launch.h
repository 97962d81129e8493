#pragma once

#include "runtime/backends/sim/gpu.h"

namespace ferry::backends::sim {

// Runs a kernel to its end. Throws, with its source line, if the model refuses it or it faults.
void runGrid(const Grid& grid);

}  // namespace ferry::backends::sim
