#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/backends/common/gpu_kernel.h"
#include "runtime/backends/cuda/context.h"

namespace ferry::backends::cuda {

// How well code for `image` suits a GPU of architecture `device`, as hal::Device::fit puts it.
int fit(const abi::Arch& image, const abi::Arch& device);

class Kernel final : public GpuKernel {
 public:
  Kernel(Context& context, FunctionHandle function, const abi::KernelInfo& info,
         const hal::DeviceInfo& device);

  FunctionHandle function() const { return function_; }

  // A team gets more than 48 KiB only on request. The context must be current.
  void allowDynamicShared(uint32_t bytes) {
    if (bytes > dynamic_shared_allowed_.load(std::memory_order_acquire)) raiseDynamicShared(bytes);
  }

 private:
  void raiseDynamicShared(uint32_t bytes);

  Context& context_;
  FunctionHandle function_;
  std::mutex mutex_;
  std::atomic<uint32_t> dynamic_shared_allowed_;
};

class Module final : public hal::Module {
 public:
  Module(Context& context, const hal::DeviceInfo& device, const abi::Image& image);
  ~Module() override;

  hal::Kernel& kernel(const abi::KernelInfo& info) override;
  std::optional<hal::Symbol> variable(const std::string& name) override;

 private:
  bool loadCubin(const abi::Image& image);
  void compilePtx(const abi::Image& image);

  Context& context_;
  const hal::DeviceInfo& device_;
  ModuleHandle module_ = nullptr;
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Kernel>> kernels_;
};

}  // namespace ferry::backends::cuda
