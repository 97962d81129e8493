#pragma once

#include <string_view>
#include <vector>

#include "hal/hal.h"

namespace ferry::backends {

struct Backend {
  std::string_view name;  // as FERRY_DEVICES spells it
  hal::Discovery (*discover)(const hal::DeviceRequest&);
};

// In order of preference.
std::vector<Backend> all();

}  // namespace ferry::backends
