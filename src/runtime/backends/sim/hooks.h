#pragma once

#include "abi/simulator.h"

namespace ferry::backends::sim {

// What an image calls. The first use also makes a signal in a kernel a fault of that kernel.
const abi::sim::Hooks& hooks();

}  // namespace ferry::backends::sim
