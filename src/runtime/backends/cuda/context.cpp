#include "runtime/backends/cuda/context.h"

#include <algorithm>
#include <optional>

#include "runtime/backends/common/gpu_kernel.h"
#include "support/error.h"

namespace ferry::backends::cuda {
namespace {

constexpr uint32_t kMaxStackBytes = 512 << 10;

}  // namespace

Context::~Context() {
  ContextHandle handle = handle_.load(), current = nullptr;
  if (!handle) return;
  api.ctxGetCurrent(&current);
  if (current == handle) api.ctxSetCurrent(nullptr);
  api.primaryCtxRelease(device_);
}

int Context::attribute(DeviceAttribute which) const {
  int value = 0;
  api.check(api.deviceGetAttribute(&value, which, device_), "describe a GPU");
  return value;
}

ContextHandle Context::retain() {
  std::optional<uint32_t> stack_bytes = requestedStackBytes(kMaxStackBytes);
  std::scoped_lock lock(mutex_);
  ContextHandle handle = handle_.load();
  if (handle) return handle;
  api.check(api.primaryCtxRetain(&handle, device_), "start a context on the GPU");
  handle_.store(handle, std::memory_order_release);
  if (stack_bytes) {
    Current current(*this);
    check(api.ctxSetLimit(Limit::StackSize, *stack_bytes), "reserve LIBOMPTARGET_STACK_SIZE");
  }
  return handle;
}

void Context::reserveDynamicStack() {
  if (requestedStackBytes(kMaxStackBytes)) return;
  size_t bytes = 0;
  check(api.ctxGetLimit(&bytes, Limit::StackSize), "read the stack size");
  if (bytes >= kDefaultDynamicStackBytes) return;
  check(api.ctxSetLimit(Limit::StackSize, kDefaultDynamicStackBytes),
        "reserve stacks for a recursive kernel (LIBOMPTARGET_STACK_SIZE makes them smaller)");
}

ContextHandle Context::ownerOf(const void* address) const {
  ContextHandle owner = nullptr;
  Result found = api.pointerGetAttribute(&owner, PointerAttribute::Context, devicePointer(address));
  return found == Result::Success ? owner : nullptr;
}

// Without peer access a copy between GPUs still works, but goes through host memory.
void Context::reachOwnerOf(const void* address) {
  ContextHandle owner = ownerOf(address);
  if (!owner || owner == handle()) return;
  std::scoped_lock lock(mutex_);
  if (std::ranges::count(peers_tried_, owner) != 0) return;
  peers_tried_.push_back(owner);
  Result enabled = api.ctxEnablePeerAccess(owner, 0);
  if (enabled != Result::PeerAccessAlreadyEnabled && enabled != Result::PeerAccessUnsupported &&
      enabled != Result::TooManyPeers)
    check(enabled, "connect two GPUs");
}

void Context::failWith(Result result, const char* action) {
  std::string fault = "stopped the GPU: " + api.describe(result);
  switch (result) {
    case Result::IllegalAddress:
    case Result::MisalignedAddress:
    case Result::InvalidAddressSpace: launches.blame(fault, kBadAddressAdvice);
    case Result::Assert:
    case Result::HardwareStackError:
    case Result::IllegalInstruction:
    case Result::InvalidPc:
    case Result::LaunchFailed: launches.blame(fault, kTrapAdvice);
    case Result::LaunchTimeout:
      launches.blame(fault, "split its work, or use a GPU that drives no display");
    default: fail("the CUDA driver cannot {}: {}", action, api.describe(result));
  }
}

}  // namespace ferry::backends::cuda
