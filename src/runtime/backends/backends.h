#pragma once

#include <string_view>
#include <vector>

#include "runtime/hal/hal.h"

namespace ferry::backends {

struct Backend {
  std::string_view name;  // as FERRY_DEVICES spells it
  hal::Discovery (*discover)(const hal::DeviceRequest&);
  // Loads the vendor's library without starting it. Static objects are destroyed in reverse order,
  // so its own then outlive those that the program makes later, whose destructors may use a device.
  void (*preload)() = nullptr;
};

// In order of preference.
std::vector<Backend> all();

}  // namespace ferry::backends
