// OpenMP's allocators. Every memory space is the device's heap; Clang itself places a variable that
// an allocate directive gives to omp_pteam_mem_alloc in shared memory.
//
// An allocator that device code makes needs no storage, since its handle holds its traits.
#include "device/openmp/heap.h"
#include "device/openmp/region.h"

namespace ferry::devicert {
namespace {

using Handle = uintptr_t;

// Smaller handles are predefined, and larger ones were made on the host.
constexpr Handle kMadeOnDevice = 1 << 15;
constexpr Handle kAbortsWhenFull = 1 << 14;
constexpr Handle kAlignmentLogarithm = 63;  // a mask

struct Trait {
  int32_t key;
  uintptr_t value;
};

constexpr int32_t kAlignmentKey = 2;
constexpr int32_t kFallbackKey = 5;
constexpr uintptr_t kAbortFallback = 13;
constexpr uintptr_t kDefaultValue = ~uintptr_t(0);

FERRY_INLINE Handle traitsOf(Handle allocator) {
  if (allocator == 0) allocator = currentRegion().controls.default_allocator;
  return allocator / kMadeOnDevice == 1 ? allocator : 0;
}

FERRY_INLINE size_t alignmentOf(Handle allocator, size_t at_least = 1) {
  return max(at_least, size_t(1) << (traitsOf(allocator) & kAlignmentLogarithm));
}

}  // namespace

extern "C" {

Handle omp_init_allocator(Handle /*memory_space*/, int32_t count, const Trait* traits) {
  Handle allocator = kMadeOnDevice;
  for (int32_t i = 0; i < count; i++) {
    Trait trait = traits[i];
    if (trait.key == kAlignmentKey && trait.value != 0 && trait.value != kDefaultValue)
      allocator |= __builtin_ctzll(trait.value);
    if (trait.key == kFallbackKey && trait.value == kAbortFallback) allocator |= kAbortsWhenFull;
  }
  return allocator;
}

void omp_destroy_allocator(Handle /*allocator*/) {}

void omp_set_default_allocator(Handle allocator) {
  bool fits = allocator != 0 && allocator < 2 * kMadeOnDevice;
  currentRegion().controls.default_allocator =
      fits ? allocator : kInitialControls.default_allocator;
}
Handle omp_get_default_allocator() { return currentRegion().controls.default_allocator; }

void* omp_aligned_alloc(size_t alignment, size_t bytes, Handle allocator) {
  if (bytes == 0) return nullptr;
  alignment = alignmentOf(allocator, alignment);
  return traitsOf(allocator) & kAbortsWhenFull ? allocateOrFail(bytes, alignment)
                                               : allocate(bytes, alignment);
}

void* omp_alloc(size_t bytes, Handle allocator) { return omp_aligned_alloc(1, bytes, allocator); }

void* omp_aligned_calloc(size_t alignment, size_t count, size_t bytes_each, Handle allocator) {
  if (count == 0 || bytes_each == 0) return nullptr;
  return allocateZeroed(count, bytes_each, alignmentOf(allocator, alignment));
}

void* omp_calloc(size_t count, size_t bytes_each, Handle allocator) {
  return omp_aligned_calloc(1, count, bytes_each, allocator);
}

void omp_free(void* address, Handle /*allocator*/) { release(address); }

void* omp_realloc(void* address, size_t bytes, Handle allocator, Handle /*old_allocator*/) {
  if (bytes != 0) return reallocate(address, bytes, alignmentOf(allocator));
  release(address);
  return nullptr;
}

// The team's memory that the ompx_dyn_cgroup_mem clause asks for, which the launch provides.
alignas(16) extern __attribute__((address_space(3))) char __ferry_dynamic_shared[];
void* llvm_omp_target_dynamic_shared_alloc() { return &flat(__ferry_dynamic_shared[0]); }

// For directives and clauses, whose code has no way to learn of a failure.
void* __kmpc_aligned_alloc(int32_t /*thread*/, size_t alignment, size_t bytes, void* allocator) {
  return allocateOrFail(bytes, alignmentOf(reinterpret_cast<Handle>(allocator), alignment));
}
void* __kmpc_alloc(int32_t thread, size_t bytes, void* allocator) {
  return __kmpc_aligned_alloc(thread, 1, bytes, allocator);
}
void __kmpc_free(int32_t /*thread*/, void* address, void* /*allocator*/) { release(address); }

void* __kmpc_init_allocator(int32_t /*thread*/, void* memory_space, int32_t count,
                            const Trait* traits) {
  return reinterpret_cast<void*>(
      omp_init_allocator(reinterpret_cast<Handle>(memory_space), count, traits));
}
void __kmpc_destroy_allocator(int32_t /*thread*/, void* /*allocator*/) {}

}  // extern "C"

}  // namespace ferry::devicert
