// The host's own cores as a device: teams on a thread pool, iterations on vector lanes.
#pragma once

#include "runtime/hal/hal.h"

namespace ferry::backends::cpu {

hal::Discovery discover(const hal::DeviceRequest& request);

}  // namespace ferry::backends::cpu
