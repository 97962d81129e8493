// Allocations and copies.
#include "doubles/cuda/driver.h"

namespace ferry::backends::cuda {
namespace {

using doubles::Block;
using doubles::require;

void* hostPointer(DevicePointer pointer) { return reinterpret_cast<void*>(pointer); }

template <typename Pointer>
Result allocate(const char* function, Pointer* address, size_t bytes, hal::MemoryKind kind) {
  return inContext(function, nullptr, [&](OpaqueContext& context) {
    require(bytes > 0, "{} of no bytes", function);
    Block* block = driver().machine->allocate(context.gpu, bytes, kind);
    if (!block) return Result::OutOfMemory;
    *address = reinterpret_cast<Pointer>(block->begin);
    return Result::Success;
  });
}

Result release(const char* function, void* address, bool pinned) {
  return givingBack(function, [&](OpaqueContext& context) {
    context.finishAll();
    Block* block = driver().machine->find(address);
    require(block && block->begin == address && block->origin == Block::Origin::Allocated &&
                (block->kind == hal::MemoryKind::Pinned) == pinned,
            "{} of {}, which its allocator did not return", function, address);
    driver().machine->remove(*block);
  });
}

}  // namespace

Result cuMemAlloc_v2(DevicePointer* address, size_t bytes) {
  return allocate(__func__, address, bytes, hal::MemoryKind::Device);
}

Result cuMemAllocManaged(DevicePointer* address, size_t bytes, unsigned flags) {
  require(flags == kAttachGlobal, "managed memory that not every stream may use");
  return allocate(__func__, address, bytes, hal::MemoryKind::Managed);
}

Result cuMemHostAlloc(void** address, size_t bytes, unsigned flags) {
  require(flags == (kHostPortable | kHostDeviceMap), "pinned memory that not every GPU reaches");
  return allocate(__func__, address, bytes, hal::MemoryKind::Pinned);
}

Result cuMemFree_v2(DevicePointer address) {
  return release(__func__, hostPointer(address), false);
}

Result cuMemFreeHost(void* address) { return release(__func__, address, true); }

Result cuMemHostRegister_v2(void* host, size_t bytes, unsigned /*flags*/) {
  return inContext(__func__, nullptr, [&](OpaqueContext& context) {
    if (driver().machine->find(host)) return Result::HostMemoryAlreadyRegistered;
    driver().machine->registerHost(context.gpu, host, bytes);
    return Result::Success;
  });
}

Result cuMemHostUnregister(void* host) {
  return inContext(__func__, nullptr, [&](OpaqueContext& context) {
    context.finishAll();
    Block* block = driver().machine->find(host);
    if (!block || block->begin != host || block->origin != Block::Origin::Registered)
      return Result::HostMemoryNotRegistered;
    driver().machine->remove(*block);
    return Result::Success;
  });
}

Result cuPointerGetAttribute(void* value, PointerAttribute /*which*/, DevicePointer address) {
  return inDriver(__func__, [&] {
    Block* block = driver().machine->find(hostPointer(address));
    if (!block) return Result::InvalidValue;
    *static_cast<ContextHandle*>(value) = driver().contexts[block->gpu].get();
    return Result::Success;
  });
}

// The documents say only that a copy of pageable memory might be synchronous. Here it never is.
Result cuMemcpyAsync(DevicePointer to, DevicePointer from, size_t bytes, StreamHandle stream) {
  return inContext(__func__, stream, [&](OpaqueContext& context) {
    enqueue(context, stream, driver().machine->copier(hostPointer(to), hostPointer(from), bytes));
    return Result::Success;
  });
}

Result cuMemcpy2DAsync_v2(const Copy2D* copy, StreamHandle stream) {
  return inContext(__func__, stream, [&](OpaqueContext& context) {
    const auto& [from, to, bytes, rows] = *copy;
    for (const Copy2D::Side& side : {from, to})
      require(side.type == MemoryType::Unified && side.pitch >= bytes &&
                  side.pitch <= Copy2D::kMaxPitch,
              "a pitch is out of range, or the double lacks that type of memory");
    for (size_t row = 0; row < rows; row++)
      enqueue(context, stream,
              driver().machine->copier(hostPointer(to.address + row * to.pitch),
                                       hostPointer(from.address + row * from.pitch), bytes));
    return Result::Success;
  });
}

Result cuMemsetD8Async(DevicePointer to, unsigned char value, size_t bytes, StreamHandle stream) {
  return inContext(__func__, stream, [&](OpaqueContext& context) {
    enqueue(context, stream, driver().machine->filler(hostPointer(to), value, bytes));
    return Result::Success;
  });
}

}  // namespace ferry::backends::cuda
