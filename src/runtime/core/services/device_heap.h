#pragma once

#include <memory>

#include "runtime/core/services/device_block.h"

namespace ferry::runtime::services {

// The memory behind malloc and new in a GPU's kernels, of LIBOMPTARGET_HEAP_SIZE bytes. All images
// on one device share it, so that one may free what another allocated.
std::shared_ptr<DeviceBlock> deviceHeap(hal::Device& device, hal::Queue& queue);

}  // namespace ferry::runtime::services
