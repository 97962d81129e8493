#include "runtime/backends/cuda/module.h"

#include <array>
#include <cstdlib>

#include "abi/ptx_name.h"
#include "support/error.h"

namespace ferry::backends::cuda {
namespace {

// 90 for sm_90 and sm_90a. The last digit is the minor version.
int capability(const abi::Arch& arch) {
  return static_cast<int>(std::strtol(arch.processor.c_str() + sizeof "sm_" - 1, nullptr, 10));
}

bool cubinRuns(const abi::Arch& image, const abi::Arch& device) {
  return capability(image) / 10 == capability(device) / 10;
}

uint32_t attribute(Context& context, FunctionHandle function, FunctionAttribute which) {
  int value = 0;
  context.check(context.api.funcGetAttribute(&value, which, function), "describe a kernel");
  return value;
}

abi::KernelInfo asLoaded(Context& context, FunctionHandle function, abi::KernelInfo info) {
  info.registers = attribute(context, function, FunctionAttribute::NumRegs);
  info.shared_bytes = attribute(context, function, FunctionAttribute::SharedSizeBytes);
  info.stack_bytes = attribute(context, function, FunctionAttribute::LocalSizeBytes);
  return info;
}

}  // namespace

// PTX runs on any later GPU, unless it is specific to one, as an "a" at the end says.
int fit(const abi::Arch& image, const abi::Arch& device) {
  if (image.isa != abi::Isa::Nvptx || image.simulated) return 0;
  int built = capability(image), present = capability(device);
  if (image.processor.ends_with('a')) return built == present ? built + 1 : 0;
  return built <= present ? built : 0;
}

Kernel::Kernel(Context& context, FunctionHandle function, const abi::KernelInfo& info,
               const hal::DeviceInfo& device)
    : GpuKernel(asLoaded(context, function, info), device,
                attribute(context, function, FunctionAttribute::MaxThreadsPerBlock),
                context.launches),
      context_(context),
      function_(function),
      dynamic_shared_allowed_(
          attribute(context, function, FunctionAttribute::MaxDynamicSharedSizeBytes)) {}

void Kernel::raiseDynamicShared(uint32_t bytes) {
  std::scoped_lock lock(mutex_);
  if (bytes <= dynamic_shared_allowed_) return;
  context_.check(
      context_.api.funcSetAttribute(function_, FunctionAttribute::MaxDynamicSharedSizeBytes, bytes),
      "give a kernel more shared memory");
  dynamic_shared_allowed_ = bytes;
}

Module::Module(Context& context, const hal::DeviceInfo& device, const abi::Image& image)
    : context_(context), device_(device) {
  if (fit(image.arch, device.arch) == 0)
    fail("code for {} cannot run on {}; build with --offload-arch={}", image.arch.name(),
         device.name, device.arch.name());
  Current current(context);
  if (!loadCubin(image)) compilePtx(image);
}

Module::~Module() {
  giveBackQuietly(context_, [&] { context_.api.moduleUnload(module_); });
}

// A driver that is older than the ptxas which made the cubin refuses it, under several codes. The
// PTX is the same program, and any other trouble comes back from that attempt.
bool Module::loadCubin(const abi::Image& image) {
  const abi::Payload* cubin = image.payload(abi::PayloadKind::Cubin);
  return cubin && cubinRuns(image.arch, device_.arch) &&
         context_.api.moduleLoadDataEx(&module_, cubin->bytes.data(), 0, nullptr, nullptr) ==
             Result::Success;
}

void Module::compilePtx(const abi::Image& image) {
  const abi::Payload* ptx = image.payload(abi::PayloadKind::Ptx);
  if (!ptx) fail("the image for {} holds no PTX; link the program again", image.arch.name());
  std::array<char, 4096> log{};
  std::array options = {JitOption::ErrorLogBuffer, JitOption::ErrorLogBufferSizeBytes};
  std::array<void*, 2> values = {log.data(), reinterpret_cast<void*>(log.size() - 1)};
  Result result = context_.api.moduleLoadDataEx(&module_, ptx->bytes.data(), options.size(),
                                                options.data(), values.data());
  if (result == Result::UnsupportedPtxVersion)
    fail("the CUDA driver is too old for this program's PTX; install a newer NVIDIA driver");
  if (result == Result::InvalidPtx)
    fail("the CUDA driver rejects this program's PTX for {}: {}", image.arch.name(), log.data());
  context_.check(result, "load the program's kernels");
}

hal::Kernel& Module::kernel(const abi::KernelInfo& info) {
  std::scoped_lock lock(mutex_);
  std::unique_ptr<Kernel>& kernel = kernels_[info.name];
  if (kernel) return *kernel;
  Current current(context_);
  FunctionHandle function = nullptr;
  Result result =
      context_.api.moduleGetFunction(&function, module_, abi::ptxName(info.name).c_str());
  if (result == Result::NotFound) internalError("the image lacks its kernel " + info.name);
  context_.check(result, "load a kernel");
  if (info.dynamic_stack) context_.reserveDynamicStack();
  kernel = std::make_unique<Kernel>(context_, function, info, device_);
  return *kernel;
}

std::optional<hal::Symbol> Module::variable(const std::string& name) {
  Current current(context_);
  DevicePointer address = 0;
  size_t bytes = 0;
  Result result =
      context_.api.moduleGetGlobal(&address, &bytes, module_, abi::ptxName(name).c_str());
  if (result == Result::NotFound) return std::nullopt;
  context_.check(result, "find a device variable");
  return hal::Symbol{reinterpret_cast<void*>(address), bytes};
}

}  // namespace ferry::backends::cuda
