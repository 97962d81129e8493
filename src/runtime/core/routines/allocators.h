// OpenMP allocators whose memory comes from a device's driver. libomp serves all the others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/hal/hal.h"

namespace ferry::runtime::allocators {

// omp_allocator_handle_t or omp_memspace_handle_t
using Handle = uintptr_t;

// omp_alloctrait_t
struct Trait {
  int32_t key;
  uintptr_t value;
};

// The memory that some devices, and perhaps the host, can all reach.
struct MemorySpace {
  std::vector<int> devices;
  bool with_host = false;
  Handle base = 0;  // the predefined space that it was made from
  bool operator==(const MemorySpace&) const = default;
};

// The same space always gives the same handle.
Handle handleOf(const MemorySpace& space);
// Null for a predefined space.
const MemorySpace* memorySpace(Handle space);
// With default traits, and never destroyed.
Handle allocatorFor(Handle space);

Handle create(int32_t thread, Handle space, std::span<const Trait> traits);

// Nothing when the allocator is libomp's; null when there is no memory.
std::optional<void*> allocate(Handle allocator, size_t bytes, size_t alignment, bool zeroed);
// Null when there is no memory.
void* allocateFromDevice(int device, hal::MemoryKind kind, size_t bytes);

struct Block {
  void* address = nullptr;
  size_t bytes = 0;
  Handle allocator = 0;
  hal::MemoryKind kind = hal::MemoryKind::Device;
  int device = 0;
};

// The block from here that holds this byte.
std::optional<Block> blockHolding(const void* address);
// False when the block is not from here.
bool release(void* address);

}  // namespace ferry::runtime::allocators
