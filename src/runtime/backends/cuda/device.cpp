#include "runtime/backends/cuda/device.h"

#include <array>

#include "runtime/backends/cuda/module.h"
#include "runtime/backends/cuda/queue.h"
#include "support/error.h"

namespace ferry::backends::cuda {
namespace {

// As nvidia-smi prints it, and CUDA_VISIBLE_DEVICES takes it.
std::string uid(const Context& context, std::string_view name) {
  Uuid uuid{};
  context.api.check(context.api.deviceGetUuid(&uuid, context.device()), "identify a GPU");
  // A partition is named like "NVIDIA H100 80GB HBM3 MIG 1g.10gb".
  std::string text = name.find(" MIG ") != std::string_view::npos ? "MIG" : "GPU";
  for (int i = 0; i < 16; i++) {
    bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
    text += fmt::format("{}{:02x}", starts_group ? "-" : "", uuid.bytes[i]);
  }
  return text;
}

hal::DeviceInfo describe(const Context& context) {
  using enum DeviceAttribute;
  const Api& api = context.api;
  std::array<char, 256> name{};
  size_t memory_bytes = 0;
  api.check(api.deviceGetName(name.data(), name.size() - 1, context.device()), "name a GPU");
  api.check(api.deviceTotalMem(&memory_bytes, context.device()), "measure a GPU's memory");

  hal::DeviceInfo info;
  info.backend = "cuda";
  info.name = name.data();
  info.uid = uid(context, info.name);
  info.arch = {abi::Isa::Nvptx, false,
               fmt::format("sm_{}{}", context.attribute(ComputeCapabilityMajor),
                           context.attribute(ComputeCapabilityMinor))};
  info.memory_bytes = memory_bytes;
  info.compute_units = context.attribute(MultiprocessorCount);
  info.max_teams = context.attribute(MaxGridDimX);
  info.max_threads_per_team = context.attribute(MaxThreadsPerBlock);
  info.max_threads_per_unit = context.attribute(MaxThreadsPerMultiprocessor);
  info.shared_bytes_per_team = context.attribute(MaxSharedMemoryPerBlockOptin);
  info.is_apu = context.attribute(Integrated) != 0;
  if (!context.attribute(PageableMemoryAccess))
    info.why_no_host_access =
        "the CUDA driver reports no pageable memory access, which takes a Grace system, or "
        "NVIDIA's open kernel modules with HMM";
  return info;
}

}  // namespace

Device::Device(const Api& api, DeviceHandle handle)
    : context_(api, handle), info_(describe(context_)), allocator_(context_), staging_(context_) {}

int Device::fit(const abi::Arch& arch) const { return cuda::fit(arch, info_.arch); }

std::unique_ptr<hal::Module> Device::load(const abi::Image& image) {
  return std::make_unique<Module>(context_, info_, image);
}

std::unique_ptr<hal::Queue> Device::createQueue() {
  return std::make_unique<Queue>(context_, staging_);
}

std::unique_ptr<hal::Event> Device::createEvent() {
  return std::make_unique<Event>(context_, kEventDisableTiming);
}

hal::NativeHandles Device::nativeHandles() { return {context_.device(), context_.handle()}; }

}  // namespace ferry::backends::cuda
