// What the host tells device code. An image that needs any of it exports a variable of this type
// under this name, and the runtime fills it in when the image loads. Fields are only ever added
// at the end: the runtime writes as many bytes as the image's variable has.
#pragma once

#include <stdint.h>

namespace ferry::abi {

inline constexpr char kDeviceEnvironmentSymbol[] = "__ferry_device_environment";

struct DeviceEnvironment {
  int32_t device_num;
  int32_t num_devices;
  uint32_t requirements;  // the bits of the program's `requires` entry
  uint32_t compute_units;
  uint32_t clock_kilohertz;  // 0 for the architecture's usual rate
};

}  // namespace ferry::abi
