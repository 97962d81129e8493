// Reading FERRY_DEVICES.
#pragma once

#include <string_view>
#include <vector>

#include "runtime/backends/backends.h"

namespace ferry::backends {

struct DeviceChoice {
  Backend backend;
  hal::DeviceRequest request;
};

// "cuda,cpu:2,sim:mi300a:4". A misspelt word fails with the nearest valid one.
std::vector<DeviceChoice> parseDeviceList(std::string_view text);

// What FERRY_DEVICES asks for; empty when it is unset.
std::vector<DeviceChoice> requestedDevices();

}  // namespace ferry::backends
