#pragma once

#include <memory>

#include "backends/sim/gpu.h"

namespace ferry::backends::sim {

std::unique_ptr<hal::Queue> createQueue(Gpu& gpu);
std::unique_ptr<hal::Event> createEvent();

}  // namespace ferry::backends::sim
