#pragma once

#include <memory>

#include "runtime/backends/sim/model.h"
#include "runtime/hal/hal.h"

namespace ferry::backends::sim {

std::unique_ptr<hal::Device> createDevice(const Model& model, const Settings& settings,
                                          bool unified_memory, unsigned index);

}  // namespace ferry::backends::sim
