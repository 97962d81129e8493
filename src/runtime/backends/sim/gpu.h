#pragma once

#include <atomic>
#include <span>

#include "abi/simulator.h"
#include "runtime/backends/sim/memory_view.h"
#include "runtime/backends/sim/model.h"
#include "runtime/hal/hal.h"

namespace ferry::backends::sim {

// What the parts of one device share. The device owns it.
struct Gpu {
  Gpu(const Model& model, const Settings& settings, hal::DeviceInfo description, bool reaches_host)
      : model(model),
        settings(settings),
        info(std::move(description)),
        memory(reaches_host, !model.is_apu) {}

  const Model& model;
  const Settings settings;
  const hal::DeviceInfo info;
  MemoryView memory;
  std::atomic<uint64_t> launches = 0;
};

// One launch, for as long as it runs.
struct Grid {
  Gpu& gpu;
  const abi::KernelInfo& kernel;
  const abi::sim::Kernel& code;
  hal::LaunchShape shape;
  std::span<const uint64_t> arguments;
};

}  // namespace ferry::backends::sim
