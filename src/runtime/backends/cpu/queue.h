#pragma once

#include <memory>

#include "runtime/hal/hal.h"

namespace ferry::backends::cpu {

std::unique_ptr<hal::Queue> makeQueue();

}  // namespace ferry::backends::cpu
