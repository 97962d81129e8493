#include "runtime/backends/cpu/allocator.h"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>

#include "runtime/backends/cpu/machine.h"
#include "support/system_pages.h"

namespace ferry::backends::cpu {
namespace {

constexpr size_t kHugePage = 2 << 20;
// A huge page is cleared whole at its first touch, which a small program should not pay for.
constexpr size_t kLarge = 2 * kHugePage;
constexpr size_t kWorthAsking = 64 << 20;

std::atomic<uint64_t> bytes_in_use;  // by all cpu devices

constexpr uintptr_t roundUp(uintptr_t value, size_t unit) { return (value + unit - 1) & -unit; }

// Arrays that start at the same offset in a huge page fight over the same cache sets.
size_t nextStagger() {
  static std::atomic<unsigned> count;
  constexpr size_t kCacheWayBytes = 4096;
  return count++ % 16 * (kCacheWayBytes + hal::kAllocationAlignment);
}

// Untouched, so that each page lands on the node of the core that first writes it.
void* mapLarge(size_t bytes) {
  size_t stagger = nextStagger(), length = pageAbove(stagger + bytes);
  void* mapped =
      mmap(nullptr, length + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  auto address = reinterpret_cast<uintptr_t>(mapped);
  size_t slack = roundUp(address, kHugePage) - address;
  char* start = static_cast<char*>(mapped) + slack;
  if (slack != 0) munmap(mapped, slack);
  munmap(start + length, kHugePage - slack);
  madvise(start, length, MADV_HUGEPAGE);
  return start + stagger;
}

void unmapLarge(void* address, size_t bytes) {
  size_t stagger = reinterpret_cast<uintptr_t>(address) % kHugePage;
  munmap(static_cast<char*>(address) - stagger, stagger + bytes);
}

void* obtain(size_t bytes) {
  if (bytes >= kWorthAsking && bytes > availableMemory()) return nullptr;
  if (bytes >= kLarge) return mapLarge(bytes);
  return std::aligned_alloc(hal::kAllocationAlignment, roundUp(bytes, hal::kAllocationAlignment));
}

}  // namespace

void* Allocator::allocate(size_t bytes, hal::MemoryKind /*kind*/) {
  uint64_t capacity = machine().memory_bytes;
  if (bytes > capacity) return nullptr;
  void* address = (bytes_in_use += bytes) <= capacity ? obtain(bytes) : nullptr;
  if (!address) bytes_in_use -= bytes;
  return address;
}

void Allocator::release(void* address, size_t bytes, hal::MemoryKind /*kind*/) {
  if (bytes >= kLarge)
    unmapLarge(address, bytes);
  else
    std::free(address);
  bytes_in_use -= bytes;
}

}  // namespace ferry::backends::cpu
