#include "device/openmp/heap.h"

namespace ferry::devicert {

extern "C" {

void* malloc(size_t bytes) { return allocate(bytes); }
void* calloc(size_t count, size_t bytes_each) { return allocateZeroed(count, bytes_each); }
void* realloc(void* address, size_t bytes) { return reallocate(address, bytes); }
void* aligned_alloc(size_t alignment, size_t bytes) { return allocate(bytes, alignment); }
void free(void* address) { release(address); }

int32_t posix_memalign(void** address, size_t alignment, size_t bytes) {
  constexpr int32_t kNoMemory = 12;
  *address = allocate(bytes, alignment);
  return *address ? 0 : kNoMemory;
}

int32_t abs(int32_t value) { return value < 0 ? -value : value; }
int64_t labs(int64_t value) { return value < 0 ? -value : value; }
int64_t llabs(int64_t value) { return labs(value); }

}  // extern "C"

}  // namespace ferry::devicert
