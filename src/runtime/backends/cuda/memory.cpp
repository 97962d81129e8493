#include "runtime/backends/cuda/memory.h"

#include <algorithm>

namespace ferry::backends::cuda {

// Over PCIe a GPU's read-modify-write of host memory is not atomic for the host. Managed memory
// is, because the page moves to whoever touches it.
Allocator::Allocator(Context& context)
    : context_(context),
      atomics_need_managed_memory_(!context.attribute(DeviceAttribute::HostNativeAtomicSupported) &&
                                   context.attribute(DeviceAttribute::ConcurrentManagedAccess)) {}

bool Allocator::isMappedHostMemory(hal::MemoryKind kind) const {
  return kind == hal::MemoryKind::Pinned ||
         (kind == hal::MemoryKind::FineGrained && !atomics_need_managed_memory_);
}

void* Allocator::allocate(size_t bytes, hal::MemoryKind kind) {
  Current current(context_);
  const Api& api = context_.api;
  bytes = std::max(bytes, hal::kAllocationAlignment);
  void* host = nullptr;
  DevicePointer device = 0;
  Result result = Result::Success;
  if (isMappedHostMemory(kind))
    result = api.memHostAlloc(&host, bytes, kHostPortable | kHostDeviceMap);
  else if (kind == hal::MemoryKind::Device)
    result = api.memAlloc(&device, bytes);
  else
    result = api.memAllocManaged(&device, bytes, kAttachGlobal);
  // The size is the only argument that can be invalid: some drivers say so of an absurd one.
  if (result == Result::OutOfMemory || result == Result::InvalidValue) return nullptr;
  context_.check(result, "allocate memory");
  return host ? host : reinterpret_cast<void*>(device);
}

void Allocator::release(void* address, size_t /*bytes*/, hal::MemoryKind kind) {
  giveBackQuietly(context_, [&] {
    if (isMappedHostMemory(kind))
      context_.api.memFreeHost(address);
    else
      context_.api.memFree(devicePointer(address));
  });
}

// A portable registration serves every GPU, so another device may have made it, or undone it.
void Allocator::pin(void* host, size_t bytes) {
  Current current(context_);
  Result result = context_.api.memHostRegister(host, bytes, kHostPortable | kHostDeviceMap);
  if (result != Result::HostMemoryAlreadyRegistered) context_.check(result, "pin host memory");
}

void Allocator::unpin(void* host, size_t /*bytes*/) {
  Current current(context_);
  Result result = context_.api.memHostUnregister(host);
  if (result != Result::HostMemoryNotRegistered)
    context_.checkUnlessExiting(result, "unpin host memory");
}

}  // namespace ferry::backends::cuda
