#pragma once

#include <memory>

#include "abi/cpu_runtime.h"
#include "runtime/hal/hal.h"

namespace ferry::backends::cpu {

class Kernel final : public hal::Kernel {
 public:
  Kernel(const abi::KernelInfo& info, abi::CpuKernel code) : info_(info), code_(code) {}

  const abi::KernelInfo& info() const override { return info_; }
  hal::LaunchShape shape(const hal::LaunchRequest& request) const override;
  abi::CpuKernel code() const { return code_; }
  bool hasGpuTeams() const { return info_.max_threads != 0; }

 private:
  const abi::KernelInfo& info_;
  abi::CpuKernel code_;
};

std::unique_ptr<hal::Module> loadModule(const abi::Image& image);

}  // namespace ferry::backends::cpu
