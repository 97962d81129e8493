// The variables that the host fills in. They stay declarations until the kernels are optimised, and
// compiler/passes/gpu/memory/define_host_variables.cpp defines those that are still used: that is
// how the host learns which services an image needs.
#pragma once

#include "abi/device_environment.h"
#include "abi/device_services.h"
#include "device/openmp/primitives.h"

extern "C" {
extern constinit FERRY_GLOBAL ferry::abi::DeviceEnvironment __ferry_device_environment;
extern constinit FERRY_GLOBAL ferry::abi::MessageRing __ferry_messages;
extern constinit FERRY_GLOBAL ferry::abi::FailureChannel __ferry_failure;
extern constinit FERRY_GLOBAL ferry::abi::Heap __ferry_heap;
extern constinit FERRY_GLOBAL ferry::abi::IndirectTable __ferry_indirect_functions;
}
