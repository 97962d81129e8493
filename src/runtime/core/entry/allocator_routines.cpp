// OpenMP's memory management routines, and LLVM's llvm_omp_target_* ones. Those that libomp has
// are passed on to it unless the memory is a device's.
#include <algorithm>

#include "runtime/core/export.h"
#include "runtime/core/fatal.h"
#include "runtime/core/host_openmp.h"
#include "runtime/core/routines/allocators.h"
#include "runtime/core/routines/copy.h"
#include "runtime/core/runtime.h"

namespace ferry::runtime {
namespace {

using allocators::Handle;
using hal::MemoryKind;

constexpr Handle kNull = 0;

std::optional<void*> allocate(Handle allocator, size_t bytes, size_t alignment,
                              bool zeroed = false) {
  return guarded([&] { return allocators::allocate(allocator, bytes, alignment, zeroed); });
}

bool release(void* block) {
  return guarded([&] { return allocators::release(block); });
}

void* allocateFromDevice(int device, MemoryKind kind, size_t bytes) {
  return guarded([&] { return allocators::allocateFromDevice(device, kind, bytes); });
}

void releaseToDevice(void* block) {
  if (block && !release(block))
    fatal(
        Error(fmt::format("{} was not returned by an llvm_omp_target_alloc routine, or has been "
                          "freed already",
                          block)));
}

BoxCopy::Side sideOf(const void* address) {
  std::optional<allocators::Block> block = allocators::blockHolding(address);
  bool on_device = block && block->kind == MemoryKind::Device;
  return {on_device ? Runtime::get().device(block->device) : nullptr,
          reinterpret_cast<uintptr_t>(address)};
}

}  // namespace

// omp_init_allocator, in every language, comes through here.
FERRY_EXPORT Handle __kmpc_init_allocator(int32_t thread, Handle space, int count,
                                          const allocators::Trait* traits) {
  return guarded(
      [&] { return allocators::create(thread, space, {traits, static_cast<size_t>(count)}); });
}

FERRY_EXPORT void* omp_aligned_alloc(size_t alignment, size_t bytes, Handle allocator) {
  if (auto block = allocate(allocator, bytes, alignment)) return *block;
  return FERRY_ORIGINAL(omp_aligned_alloc)(alignment, bytes, allocator);
}

FERRY_EXPORT void* omp_aligned_calloc(size_t alignment, size_t count, size_t bytes,
                                      Handle allocator) {
  size_t total = 0;
  if (!__builtin_mul_overflow(count, bytes, &total))
    if (auto block = allocate(allocator, total, alignment, true)) return *block;
  return FERRY_ORIGINAL(omp_aligned_calloc)(alignment, count, bytes, allocator);
}

FERRY_EXPORT void* omp_alloc(size_t bytes, Handle allocator) {
  return omp_aligned_alloc(1, bytes, allocator);
}

FERRY_EXPORT void* omp_calloc(size_t count, size_t bytes, Handle allocator) {
  return omp_aligned_calloc(1, count, bytes, allocator);
}

FERRY_EXPORT void omp_free(void* block, Handle /*allocator*/) {
  // libomp keeps the allocator with the block, and after a fallback it is not the one given.
  if (!release(block)) FERRY_ORIGINAL(omp_free)(block, kNull);
}

FERRY_EXPORT void* omp_realloc(void* old, size_t bytes, Handle allocator, Handle old_allocator) {
  if (!old) return omp_alloc(bytes, allocator);
  std::optional<allocators::Block> known = allocators::blockHolding(old);
  if (!known) {
    std::optional<void*> block = allocator == kNull ? std::nullopt : allocate(allocator, bytes, 1);
    if (!block) return FERRY_ORIGINAL(omp_realloc)(old, bytes, allocator, old_allocator);
    if (!*block && bytes != 0) return nullptr;
    // Only libomp knows how long its block is, so it brings it to the new length first.
    constexpr Handle kDefaultAllocator = 1;
    void* resized = FERRY_ORIGINAL(omp_realloc)(old, bytes, kDefaultAllocator, old_allocator);
    if (resized) guarded([&] { copyBox({sideOf(*block), sideOf(resized), bytes}, {}); });
    omp_free(resized ? resized : *block, kNull);
    return resized ? *block : nullptr;
  }
  void* block = omp_alloc(bytes, allocator == kNull ? known->allocator : allocator);
  if (!block && bytes != 0) return nullptr;
  guarded([&] { copyBox({sideOf(block), sideOf(old), std::min(bytes, known->bytes)}, {}); });
  release(old);
  return block;
}

// For the `allocate` directive and clause.
FERRY_EXPORT void* __kmpc_aligned_alloc(int32_t thread, size_t alignment, size_t bytes,
                                        Handle allocator) {
  if (auto block = allocate(allocator, bytes, alignment)) return *block;
  return FERRY_ORIGINAL(__kmpc_aligned_alloc)(thread, alignment, bytes, allocator);
}

FERRY_EXPORT void* __kmpc_alloc(int32_t thread, size_t bytes, Handle allocator) {
  return __kmpc_aligned_alloc(thread, 1, bytes, allocator);
}

FERRY_EXPORT void __kmpc_free(int32_t thread, void* block, Handle /*allocator*/) {
  if (!release(block)) FERRY_ORIGINAL(__kmpc_free)(thread, block, kNull);
}

FERRY_EXPORT void* llvm_omp_target_alloc_host(size_t bytes, int device) {
  return allocateFromDevice(device, MemoryKind::Pinned, bytes);
}
FERRY_EXPORT void* llvm_omp_target_alloc_shared(size_t bytes, int device) {
  return allocateFromDevice(device, MemoryKind::Managed, bytes);
}
FERRY_EXPORT void* llvm_omp_target_alloc_device(size_t bytes, int device) {
  return allocateFromDevice(device, MemoryKind::Device, bytes);
}
FERRY_EXPORT void llvm_omp_target_free_host(void* block, int /*device*/) { releaseToDevice(block); }
FERRY_EXPORT void llvm_omp_target_free_shared(void* block, int /*device*/) {
  releaseToDevice(block);
}
FERRY_EXPORT void llvm_omp_target_free_device(void* block, int /*device*/) {
  releaseToDevice(block);
}

// The host has no team-shared memory.
FERRY_EXPORT void* llvm_omp_target_dynamic_shared_alloc() { return nullptr; }

}  // namespace ferry::runtime
