// The launch shape of a kernel on any device that follows the GPU model.
#pragma once

#include "runtime/hal/hal.h"

namespace ferry::hal {

// The most teams of this size that one compute unit holds at once.
uint32_t residentTeams(const abi::Arch& arch, const abi::KernelInfo& kernel, uint32_t threads);

// The share of a compute unit's threads that those teams fill, from 0 to 1.
double occupancy(const abi::Arch& arch, const abi::KernelInfo& kernel, uint32_t threads);

// The team size when neither the directive nor the environment asks for one.
uint32_t defaultThreads(const abi::Arch& arch, const abi::KernelInfo& kernel);

// Whether this launch of a kernel that has a grid-stride variant should go to the variant.
bool needsStridedVariant(const LaunchRequest& request);
// If not, whether it should go to the wide variant.
bool suitsWideVariant(const abi::KernelInfo& kernel, const LaunchRequest& request);

LaunchShape gridShape(const DeviceInfo& device, const abi::KernelInfo& kernel,
                      const LaunchRequest& request);

}  // namespace ferry::hal
