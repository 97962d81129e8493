#pragma once

#include <memory>

#include "runtime/backends/sim/gpu.h"
#include "runtime/hal/grid_shape.h"

namespace ferry::backends::sim {

class Kernel final : public hal::Kernel {
 public:
  Kernel(const hal::DeviceInfo& device, const abi::KernelInfo& info, const abi::sim::Kernel& code)
      : device_(device), info_(info), code_(code) {}

  const abi::KernelInfo& info() const override { return info_; }
  hal::LaunchShape shape(const hal::LaunchRequest& request) const override {
    return hal::gridShape(device_, info_, request);
  }
  const abi::sim::Kernel& code() const { return code_; }

 private:
  const hal::DeviceInfo& device_;
  const abi::KernelInfo& info_;
  const abi::sim::Kernel& code_;
};

std::unique_ptr<hal::Module> loadModule(Gpu& gpu, const abi::Image& image);

}  // namespace ferry::backends::sim
