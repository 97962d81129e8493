// The device's heap, in memory that the host sets aside for images that use it.
#pragma once

#include "device/openmp/primitives.h"

namespace ferry::devicert {

inline constexpr size_t kHeapAlignment = 16;

// Null when the heap has no room. The alignment is a power of two.
// compiler/passes/gpu/memory/avoid_heap.h looks for the two symbols.
void* allocate(size_t bytes, size_t alignment = kHeapAlignment) __asm__("__ferry_heap_allocate");
// Ends the kernel instead.
void* allocateOrFail(size_t bytes, size_t alignment = kHeapAlignment);
void release(void* address) __asm__("__ferry_heap_release");

void* allocateZeroed(size_t count, size_t bytes_each, size_t alignment = kHeapAlignment);
void* reallocate(void* address, size_t bytes, size_t alignment = kHeapAlignment);

}  // namespace ferry::devicert
