// Which devices a program gets, and in which memory mode.
#pragma once

#include <memory>
#include <vector>

#include "runtime/core/library.h"
#include "runtime/core/settings.h"
#include "runtime/hal/hal.h"
#include "runtime/mapping/planner.h"

namespace ferry::runtime {

struct SelectedDevice {
  std::unique_ptr<hal::Device> device;
  mapping::MemoryMode mode = mapping::MemoryMode::Copy;
};

// Empty when regions are to run on the host. Says so on stderr when that, or any other choice, is
// not what the program was built for.
std::vector<SelectedDevice> chooseDevices(const Libraries& libraries, uint32_t requirements,
                                          const Settings& settings);

// For a library that is being loaded: see Backend::preload.
void preloadBackends(const Library& library);

}  // namespace ferry::runtime
