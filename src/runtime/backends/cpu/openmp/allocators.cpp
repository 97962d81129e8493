// OpenMP's memory allocators. Every memory space is the heap; the traits that a program can
// observe (alignment, pool size and fallback) hold.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

#include "runtime/backends/cpu/fatal.h"
#include "runtime/backends/cpu/openmp/entry_points.h"
#include "runtime/backends/cpu/openmp/team.h"

namespace ferry::backends::cpu {
namespace {

// The numbers are those of omp.h.
using Handle = uintptr_t;
constexpr Handle kNullAllocator = 0, kDefaultAllocator = 1, kLastPredefined = 1024;
enum TraitKey : int32_t { kAlignment = 2, kPoolSize = 4, kFallback = 5, kFallbackAllocator = 6 };
enum Fallback : uintptr_t { kToDefault = 11, kToNull, kToAbort, kToAllocator };
constexpr uintptr_t kDefaultTraitValue = UINTPTR_MAX;

struct Trait {
  int32_t key;
  uintptr_t value;
};

struct Allocator {
  size_t alignment = 1;
  size_t pool_bytes = SIZE_MAX;
  uintptr_t fallback = kToDefault;
  Handle fallback_allocator = kDefaultAllocator;
  std::atomic<size_t> used_bytes = 0;
};

// Lies just before each block.
struct Header {
  void* start;
  size_t bytes;
  Handle allocator;
};

Allocator* custom(Handle handle) {
  return handle > kLastPredefined ? reinterpret_cast<Allocator*>(handle) : nullptr;
}

Header& headerOf(void* block) { return static_cast<Header*>(block)[-1]; }

void* fromHeap(size_t alignment, size_t bytes, Handle handle) {
  alignment = std::max(alignment, 2 * alignof(std::max_align_t));
  static_assert(sizeof(Header) <= 2 * alignof(std::max_align_t));
  void* start = nullptr;
  if (bytes > SIZE_MAX - alignment || posix_memalign(&start, alignment, alignment + bytes) != 0)
    return nullptr;
  void* block = static_cast<char*>(start) + alignment;
  headerOf(block) = {start, bytes, handle};
  return block;
}

void* alignedAllocate(size_t alignment, size_t bytes, Handle handle) {
  if (bytes == 0) return nullptr;
  if (handle == kNullAllocator) handle = currentThread().task->settings.allocator;
  Allocator* allocator = custom(handle);
  if (!allocator) return fromHeap(alignment, bytes, handle);
  alignment = std::max(alignment, allocator->alignment);
  size_t used = allocator->used_bytes += bytes;
  if (used <= allocator->pool_bytes)
    if (void* block = fromHeap(alignment, bytes, handle)) return block;
  allocator->used_bytes -= bytes;
  switch (allocator->fallback) {
    case kToNull: return nullptr;
    case kToAllocator: return alignedAllocate(alignment, bytes, allocator->fallback_allocator);
    case kToAbort:
      stopProgram(
          Error(fmt::format("an allocator with the abort_fb trait cannot supply {} bytes "
                            "on the cpu device; raise its pool_size",
                            bytes)));
    default: return fromHeap(alignment, bytes, kDefaultAllocator);
  }
}

void* allocate(size_t bytes, Handle handle) { return alignedAllocate(1, bytes, handle); }

void* alignedZeroed(size_t alignment, size_t count, size_t size, Handle handle) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) return nullptr;
  void* block = alignedAllocate(alignment, bytes, handle);
  return block ? std::memset(block, 0, bytes) : nullptr;
}

void* zeroed(size_t count, size_t size, Handle handle) {
  return alignedZeroed(1, count, size, handle);
}

void release(void* block) {
  if (!block) return;
  Header header = headerOf(block);
  if (Allocator* allocator = custom(header.allocator)) allocator->used_bytes -= header.bytes;
  std::free(header.start);
}

void* reallocate(void* old, size_t bytes, Handle handle) {
  if (old && handle == kNullAllocator) handle = headerOf(old).allocator;
  void* block = allocate(bytes, handle);
  if (block && old) std::memcpy(block, old, std::min(bytes, headerOf(old).bytes));
  if (block || bytes == 0) release(old);
  return block;
}

Handle create(uintptr_t /*memory_space*/, int32_t count, const Trait* traits) {
  auto allocator = std::make_unique<Allocator>();
  for (const Trait& trait : std::span(traits, count)) {
    if (trait.value == kDefaultTraitValue) continue;
    if (trait.key == kAlignment) allocator->alignment = trait.value;
    if (trait.key == kPoolSize) allocator->pool_bytes = trait.value;
    if (trait.key == kFallback) allocator->fallback = trait.value;
    if (trait.key == kFallbackAllocator) allocator->fallback_allocator = trait.value;
  }
  if (__builtin_popcountl(allocator->alignment) != 1) return kNullAllocator;
  return reinterpret_cast<Handle>(allocator.release());
}

void destroy(Handle handle) { delete custom(handle); }

// For a variable that is too large for the stack. A size of 0 only frees.
void* replaceLargeLocal(void** block, size_t bytes, size_t alignment) {
  release(std::exchange(*block, nullptr));
  if (bytes == 0) return nullptr;
  *block = fromHeap(alignment, bytes, kDefaultAllocator);
  if (!*block)
    stopProgram(
        Error(fmt::format("the cpu device has no memory for a private variable of {} bytes; make "
                          "it smaller, or lower OMP_NUM_THREADS",
                          bytes)));
  return *block;
}

}  // namespace

EntryPoints allocatorEntryPoints() {
  return {
      {"__ferry_large_local", replaceLargeLocal},
      {"omp_alloc", allocate},
      {"omp_aligned_alloc", alignedAllocate},
      {"omp_calloc", zeroed},
      {"omp_aligned_calloc", alignedZeroed},
      {"omp_realloc", reallocate},
      {"omp_free", release},
      {"omp_init_allocator", create},
      {"omp_destroy_allocator", destroy},
      {"omp_get_default_allocator", +[] { return currentThread().task->settings.allocator; }},
      {"omp_set_default_allocator",
       +[](Handle handle) { currentThread().task->settings.allocator = handle; }},
      {"__kmpc_alloc", +[](Unused, size_t bytes, Handle from) { return allocate(bytes, from); }},
      {"__kmpc_aligned_alloc",
       +[](Unused, size_t alignment, size_t bytes, Handle from) {
         return alignedAllocate(alignment, bytes, from);
       }},
      {"__kmpc_free", +[](Unused, void* block) { release(block); }},
      {"__kmpc_init_allocator", +[](Unused, uintptr_t space, int32_t count,
                                    const Trait* traits) { return create(space, count, traits); }},
      {"__kmpc_destroy_allocator", +[](Unused, Handle handle) { destroy(handle); }},
  };
}

}  // namespace ferry::backends::cpu
