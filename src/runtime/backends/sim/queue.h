#pragma once

#include <memory>

#include "runtime/backends/sim/gpu.h"

namespace ferry::backends::sim {

std::unique_ptr<hal::Queue> createQueue(Gpu& gpu);

}  // namespace ferry::backends::sim
