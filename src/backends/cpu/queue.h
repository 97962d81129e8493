// Every operation is done when its call returns, so an event has nothing to wait for.
#pragma once

#include <memory>

#include "hal/hal.h"

namespace ferry::backends::cpu {

std::unique_ptr<hal::Queue> makeQueue();
std::unique_ptr<hal::Event> makeEvent();

}  // namespace ferry::backends::cpu
