#include "runtime/backends/hsa/module.h"

#include <algorithm>
#include <cstring>

#include "support/error.h"

namespace ferry::backends::hsa {
namespace {

// These follow a kernel's own arguments, and tell device code the launch's shape. The layout is
// that of code object version 5, in LLVM's "User Guide for AMDGPU Backend".
struct HiddenArguments {
  uint32_t teams[3];
  uint16_t threads[3];
  char remainders_and_offsets[46];
  uint16_t dimensions;
  char services[54];  // of HIP's runtime, which Ferry's kernels never call
  uint32_t dynamic_shared_bytes;
  char others[132];
};
static_assert(sizeof(HiddenArguments) == 256);

// LLVM's bound on a thread's private memory for these GPUs.
constexpr uint32_t kMaxPrivateBytes = 131'056;

uint32_t privateBytes(const abi::KernelInfo& kernel) {
  if (!kernel.dynamic_stack) return kernel.stack_bytes;
  uint32_t stack = requestedStackBytes(kMaxPrivateBytes).value_or(kDefaultDynamicStackBytes);
  uint64_t room = kMaxPrivateBytes - std::min<uint64_t>(kernel.stack_bytes, kMaxPrivateBytes);
  return kernel.stack_bytes + std::min<uint64_t>(stack, room);
}

}  // namespace

int fit(const abi::Arch& image, const abi::Arch& device) {
  if (image.isa != abi::Isa::Amdgcn || image.simulated || image.processor != device.processor)
    return 0;
  if (image.xnack == abi::Xnack::Unspecified) return 1;
  return image.xnack == device.xnack ? 2 : 0;
}

Kernel::Kernel(System& system, uint64_t descriptor, const abi::KernelInfo& info,
               const hal::DeviceInfo& device)
    : GpuKernel(info, device, device.max_threads_per_team, system.launches),
      descriptor_(descriptor),
      private_bytes_(privateBytes(info)) {}

uint32_t Kernel::kernargBytes() const {
  return info().parameters * sizeof(uint64_t) + sizeof(HiddenArguments);
}

hsa_kernel_dispatch_packet_t Kernel::prepare(const hal::LaunchShape& shape,
                                             std::span<const uint64_t> arguments,
                                             std::byte* kernarg) const {
  HiddenArguments hidden{.teams = {shape.teams, 1, 1},
                         .threads = {static_cast<uint16_t>(shape.threads), 1, 1},
                         .dimensions = 1,
                         .dynamic_shared_bytes = shape.dynamic_shared_bytes};
  std::memcpy(kernarg, arguments.data(), arguments.size_bytes());
  std::memcpy(kernarg + arguments.size_bytes(), &hidden, sizeof hidden);

  return {
      .setup = 1 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
      .workgroup_size_x = static_cast<uint16_t>(shape.threads),
      .workgroup_size_y = 1,
      .workgroup_size_z = 1,
      .grid_size_x = shape.teams * shape.threads,
      .grid_size_y = 1,
      .grid_size_z = 1,
      .private_segment_size = private_bytes_,
      .group_segment_size = static_cast<uint32_t>(info().shared_bytes + shape.dynamic_shared_bytes),
      .kernel_object = descriptor_,
      .kernarg_address = kernarg,
  };
}

Module::Module(System& system, hsa_agent_t gpu, const hal::DeviceInfo& device,
               const abi::Image& image)
    : system_(system), gpu_(gpu), device_(device) {
  if (fit(image.arch, device.arch) == 0)
    fail("code for {} cannot run on {}; build with --offload-arch={}", image.arch.name(),
         device.name, device.arch.name());
  const abi::Payload* code = image.payload(abi::PayloadKind::Hsaco);
  if (!code) fail("the image for {} holds no code; link the program again", image.arch.name());
  try {
    load(code->bytes);
  } catch (const Error&) {
    unload();
    throw;
  }
}

void Module::load(std::string_view code_object) {
  const Api& api = system_.api;
  api.check(
      api.code_object_reader_create_from_memory(code_object.data(), code_object.size(), &reader_),
      "read a code object");
  api.check(
      api.executable_create_alt(api.agentInfo<hsa_profile_t>(gpu_, HSA_AGENT_INFO_PROFILE),
                                HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, nullptr, &executable_),
      "create an executable");
  api.check(api.executable_load_agent_code_object(executable_, gpu_, reader_, nullptr, nullptr),
            "load the program's kernels");
  api.check(api.executable_freeze(executable_, nullptr), "link the program's kernels");
}

void Module::unload() {
  if (system_.faulted()) return;
  if (executable_.handle) system_.api.executable_destroy(executable_);
  if (reader_.handle) system_.api.code_object_reader_destroy(reader_);
}

std::optional<hsa_executable_symbol_t> Module::symbol(const std::string& name) const {
  system_.throwIfInherited();
  hsa_executable_symbol_t found{};
  hsa_status_t status =
      system_.api.executable_get_symbol_by_name(executable_, name.c_str(), &gpu_, &found);
  if (status == HSA_STATUS_ERROR_INVALID_SYMBOL_NAME) return std::nullopt;
  system_.api.check(status, "find a symbol");
  return found;
}

template <typename Value>
Value Module::symbolInfo(hsa_executable_symbol_t symbol,
                         hsa_executable_symbol_info_t attribute) const {
  Value value{};
  system_.api.check(system_.api.executable_symbol_get_info(symbol, attribute, &value),
                    "describe a symbol");
  return value;
}

hal::Kernel& Module::kernel(const abi::KernelInfo& info) {
  std::scoped_lock lock(mutex_);
  std::unique_ptr<Kernel>& kernel = kernels_[info.name];
  if (kernel) return *kernel;
  std::optional<hsa_executable_symbol_t> descriptor = symbol(info.name + ".kd");
  if (!descriptor) internalError("the image lacks its kernel " + info.name);
  auto object = symbolInfo<uint64_t>(*descriptor, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT);
  kernel = std::make_unique<Kernel>(system_, object, info, device_);
  return *kernel;
}

std::optional<hal::Symbol> Module::variable(const std::string& name) {
  std::optional<hsa_executable_symbol_t> found = symbol(name);
  if (!found || symbolInfo<hsa_symbol_kind_t>(*found, HSA_EXECUTABLE_SYMBOL_INFO_TYPE) !=
                    HSA_SYMBOL_KIND_VARIABLE)
    return std::nullopt;
  return hal::Symbol{symbolInfo<void*>(*found, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS),
                     symbolInfo<uint32_t>(*found, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE)};
}

}  // namespace ferry::backends::hsa
