// Start-up, devices and contexts.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include <unistd.h>
#include "doubles/cuda/driver.h"

namespace ferry::backends::cuda {
namespace {

using doubles::require;

OpaqueContext& contextOf(DeviceHandle device) {
  require(device >= 0 && device < driver().machine->gpuCount(), "there is no device {}", device);
  return *driver().contexts[device];
}

int attribute(DeviceAttribute which, const hal::DeviceInfo& info) {
  bool grace = driver().model == "gh200";
  switch (which) {
    case DeviceAttribute::MaxThreadsPerBlock: return 1024;
    case DeviceAttribute::MaxGridDimX: return INT32_MAX;
    case DeviceAttribute::MultiprocessorCount: return info.compute_units;
    case DeviceAttribute::Integrated: return 0;
    case DeviceAttribute::MaxThreadsPerMultiprocessor: return 2048;
    case DeviceAttribute::ComputeCapabilityMajor: return driver().capability / 10;
    case DeviceAttribute::ComputeCapabilityMinor: return driver().capability % 10;
    case DeviceAttribute::HostNativeAtomicSupported:
    case DeviceAttribute::PageableMemoryAccess: return grace;
    case DeviceAttribute::ConcurrentManagedAccess: return 1;
    case DeviceAttribute::MaxSharedMemoryPerBlockOptin: return 227 << 10;
  }
  doubles::violation("an unknown device attribute");
}

// The real driver also shuts down from an exit handler, before those that were registered earlier.
void shutDown() {
  if (getpid() != driver().process) return;
  doubles::Call call("(exit handler)");
  for (const auto& context : driver().contexts) context->finishAll();
  driver().exited = true;
}

Result describe(Result result, int column, const char** text) {
  static constexpr std::pair<Result, std::array<const char*, 2>> kKnown[] = {
      {Result::OutOfMemory, {"CUDA_ERROR_OUT_OF_MEMORY", "out of memory"}},
      {Result::Deinitialized, {"CUDA_ERROR_DEINITIALIZED", "driver shutting down"}},
      {Result::IllegalAddress, {"CUDA_ERROR_ILLEGAL_ADDRESS", "illegal memory access"}},
      {Result::LaunchFailed, {"CUDA_ERROR_LAUNCH_FAILED", "unspecified launch failure"}},
      {Result::Unknown, {"CUDA_ERROR_UNKNOWN", "unknown error"}},
  };
  *text = nullptr;
  for (const auto& [known, texts] : kKnown)
    if (known == result) *text = texts[column];
  return *text ? Result::Success : Result::InvalidValue;
}

}  // namespace

Driver& driver() {
  static auto* driver = new Driver;
  return *driver;
}

ContextHandle& currentContext() {
  thread_local ContextHandle current = nullptr;
  return current;
}

void OpaqueContext::finishAll() const {
  doubles::timeline::runUntil(
      [&] { return std::ranges::all_of(lanes, [](const auto& lane) { return lane->empty(); }); });
}

Result cuGetErrorName(Result result, const char** text) { return describe(result, 0, text); }
Result cuGetErrorString(Result result, const char** text) { return describe(result, 1, text); }

// While no context is in use this reads the settings afresh, so one process can try several.
Result cuInit(unsigned flags) {
  doubles::Call call(__func__);
  require(flags == 0, "the flags of cuInit must be 0");
  Driver& state = driver();
  if (std::ranges::any_of(state.contexts, [](const auto& context) { return context->retained; }))
    return Result::Success;
  state.age = doubles::textSetting("DOUBLE_DRIVER", "new");
  if (call.fails() || state.age == "broken") return Result::Unknown;
  state.model = doubles::textSetting("DOUBLE_MODEL", "h100");
  state.capability = state.model == "a100" ? 80 : 90;
  bool first = !state.machine;
  state.machine = std::make_unique<doubles::Machine>("h100", state.model == "gh200");
  if (first) std::atexit(shutDown);
  state.contexts.clear();
  for (int gpu = 0; gpu < state.machine->gpuCount(); gpu++)
    state.contexts.push_back(std::make_unique<OpaqueContext>(OpaqueContext{.gpu = gpu}));
  return state.contexts.empty() ? Result::NoDevice : Result::Success;
}

Result cuDeviceGetCount(int* count) {
  return inDriver(__func__, [&] {
    *count = driver().machine->gpuCount();
    return Result::Success;
  });
}

Result cuDeviceGet(DeviceHandle* device, int ordinal) {
  return inDriver(__func__, [&] {
    *device = contextOf(ordinal).gpu;
    return Result::Success;
  });
}

Result cuDeviceGetName(char* name, int length, DeviceHandle device) {
  return inDriver(__func__, [&] {
    std::snprintf(name, length, "Double of %s %d%s", driver().model.c_str(), contextOf(device).gpu,
                  doubles::textSetting("DOUBLE_MIG", "0") == "1" ? " MIG 1g.10gb" : "");
    return Result::Success;
  });
}

Result cuDeviceGetUuid_v2(Uuid* uuid, DeviceHandle device) {
  return inDriver(__func__, [&] {
    for (int i = 0; i < 16; i++) uuid->bytes[i] = 16 * i + contextOf(device).gpu;
    return Result::Success;
  });
}

Result cuDeviceTotalMem_v2(size_t* bytes, DeviceHandle /*device*/) {
  return inDriver(__func__, [&] {
    *bytes = driver().machine->memoryBytes();
    return Result::Success;
  });
}

Result cuDeviceGetAttribute(int* value, DeviceAttribute which, DeviceHandle device) {
  return inDriver(__func__, [&] {
    *value = attribute(which, driver().machine->info(contextOf(device).gpu));
    return Result::Success;
  });
}

Result cuDevicePrimaryCtxRetain(ContextHandle* context, DeviceHandle device) {
  return inDriver(__func__, [&] {
    *context = &contextOf(device);
    (*context)->retained++;
    return Result::Success;
  });
}

Result cuDevicePrimaryCtxRelease_v2(DeviceHandle device) {
  doubles::Call call(__func__);
  if (driver().exited) return Result::Deinitialized;
  OpaqueContext& context = contextOf(device);
  require(context.retained-- > 0, "a context was released more often than retained");
  if (context.retained > 0) return Result::Success;
  require(context.objects.empty(), "{} streams, events or modules leaked", context.objects.size());
  size_t blocks = driver().machine->blockCount(context.gpu);
  require(blocks == 0, "{} allocations leaked", blocks);
  return Result::Success;
}

Result cuCtxGetCurrent(ContextHandle* context) {
  doubles::Call call(__func__);
  if (driver().exited) return Result::Deinitialized;
  *context = currentContext();
  return Result::Success;
}

Result cuCtxSetCurrent(ContextHandle context) {
  doubles::Call call(__func__);
  if (driver().exited) return Result::Deinitialized;
  currentContext() = context;
  return Result::Success;
}

Result cuCtxGetLimit(size_t* value, Limit /*limit*/) {
  return inContext(__func__, nullptr, [&](OpaqueContext& context) {
    *value = context.stack_bytes;
    return Result::Success;
  });
}

Result cuCtxSetLimit(Limit /*limit*/, size_t value) {
  return inContext(__func__, nullptr, [&](OpaqueContext& context) {
    context.finishAll();
    context.stack_bytes = value;
    return Result::Success;
  });
}

Result cuCtxEnablePeerAccess(ContextHandle peer, unsigned flags) {
  return inContext(__func__, nullptr, [&](OpaqueContext& context) {
    require(flags == 0 && peer != &context && peer->retained > 0, "a wrong peer or flags");
    return context.peers.insert(peer).second ? Result::Success : Result::PeerAccessAlreadyEnabled;
  });
}

}  // namespace ferry::backends::cuda
