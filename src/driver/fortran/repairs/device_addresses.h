#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// Flang gets `use_device_addr` and `use_device_ptr` wrong in two ways. For a variable with a
// descriptor it takes the device address of the data for that of a descriptor, and reads it on the
// host: the body gets instead a copy of the host's descriptor that points to the device's data. And
// a false `if` clause skips the body: it becomes a choice of the host as the device.
void repairDeviceAddresses(const fir::Module& host);

}  // namespace ferry::driver
