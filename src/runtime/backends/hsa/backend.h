// AMD GPUs and APUs, through ROCr.
#pragma once

#include "runtime/backends/common/vendor_library.h"
#include "runtime/hal/hal.h"

namespace ferry::backends::hsa {

void preload();
hal::Discovery discover(const hal::DeviceRequest& request);

// The same, with a given ROCr in place of the system's.
hal::Discovery discoverIn(const VendorLibrary& library, const hal::DeviceRequest& request);

}  // namespace ferry::backends::hsa
