// `target`: map, launch, and map back.
#pragma once

#include "runtime/core/directives/backlog.h"
#include "runtime/core/directives/operation.h"

namespace ferry::runtime {

// `address` is the host address that names the region. Given a backlog, this may add the region to
// it and return before the kernel is done.
void runRegion(Device& device, const CallSite& site, const void* address, const abi::Items& items,
               const hal::LaunchRequest& request, Backlog* backlog);

}  // namespace ferry::runtime
