// `target`: map, launch, and map back.
#pragma once

#include "runtime/directives/operation.h"

namespace ferry::runtime {

// `address` is the host address that names the region.
void runRegion(Device& device, const CallSite& site, const void* address, const abi::Items& items,
               const hal::LaunchRequest& request);

}  // namespace ferry::runtime
