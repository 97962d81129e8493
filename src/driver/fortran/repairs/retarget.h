#pragma once

#include "abi/arch.h"
#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// Turns the x86 device's HLFIR into a GPU's. Lowering the source once for all devices saves time,
// gives every device the host's kinds and macros, without which `use ieee_arithmetic` fails, and
// avoids the check by which Flang refuses to reduce an array of unknown size on a GPU.
void retarget(const fir::Module& module, const abi::Arch& gpu);

}  // namespace ferry::driver
