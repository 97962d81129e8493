// Simulated GPUs, which run a GPU's own IR with one fiber for each of its threads.
#pragma once

#include "runtime/hal/hal.h"

namespace ferry::backends::sim {

hal::Discovery discover(const hal::DeviceRequest& request);

}  // namespace ferry::backends::sim
