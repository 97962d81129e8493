// NVIDIA GPUs, through the CUDA driver API.
#pragma once

#include "runtime/backends/common/vendor_library.h"
#include "runtime/hal/hal.h"

namespace ferry::backends::cuda {

hal::Discovery discover(const hal::DeviceRequest& request);

// The same, with a given libcuda in place of the system's.
hal::Discovery discoverIn(const VendorLibrary& library, const hal::DeviceRequest& request);

}  // namespace ferry::backends::cuda
