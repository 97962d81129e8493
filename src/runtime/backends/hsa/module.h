#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/backends/common/gpu_kernel.h"
#include "runtime/backends/hsa/system.h"

namespace ferry::backends::hsa {

// How well code for `image` suits a GPU of architecture `device`, as hal::Device::fit puts it.
int fit(const abi::Arch& image, const abi::Arch& device);

class Kernel final : public GpuKernel {
 public:
  Kernel(System& system, uint64_t descriptor, const abi::KernelInfo& info,
         const hal::DeviceInfo& device);

  uint32_t kernargBytes() const;

  // Writes the argument segment at `kernarg`, and returns the packet that launches with it.
  hsa_kernel_dispatch_packet_t prepare(const hal::LaunchShape& shape,
                                       std::span<const uint64_t> arguments,
                                       std::byte* kernarg) const;

 private:
  uint64_t descriptor_;
  uint32_t private_bytes_;
};

class Module final : public hal::Module {
 public:
  Module(System& system, hsa_agent_t gpu, const hal::DeviceInfo& device, const abi::Image& image);
  ~Module() override { unload(); }

  hal::Kernel& kernel(const abi::KernelInfo& info) override;
  std::optional<hal::Symbol> variable(const std::string& name) override;

 private:
  void load(std::string_view code_object);
  void unload();
  std::optional<hsa_executable_symbol_t> symbol(const std::string& name) const;
  template <typename Value>
  Value symbolInfo(hsa_executable_symbol_t symbol, hsa_executable_symbol_info_t attribute) const;

  System& system_;
  hsa_agent_t gpu_;
  const hal::DeviceInfo& device_;
  hsa_code_object_reader_t reader_{};  // must outlive the executable
  hsa_executable_t executable_{};
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Kernel>> kernels_;
};

}  // namespace ferry::backends::hsa
