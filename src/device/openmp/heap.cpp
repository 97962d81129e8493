// No thread ever waits for another here: a lock would serialise the whole GPU, and deadlock lanes
// that run in lock-step.
//
// Sizes are rounded up to a class, four for each power of two. A free block goes on a stack of its
// class, and fresh blocks come from the top of what has been used so far. The small classes have
// many stacks each, so that threads seldom compete for one. Blocks are never split or merged.
#include "device/openmp/heap.h"

#include "device/openmp/atomic.h"
#include "device/openmp/failure.h"
#include "device/openmp/host_variables.h"

namespace ferry::devicert {
namespace {

// Also the unit of sizes and positions.
struct alignas(kHeapAlignment) Block {
  uint32_t next_free;
  uint32_t size_class;
  // An over-aligned allocation has a second header, this many units after the real one.
  uint32_t distance;
};

// The position of the top block, and above it a count of changes, so that a stale pop fails.
using FreeStack = uint64_t;

constexpr uint32_t kSmallClasses = 29;  // up to 4 KiB
constexpr uint32_t kClasses = 128;
constexpr uint32_t kStacksPerSmallClass = 256;
constexpr uint64_t kFirstBlock = abi::kHeapHeaderBytes / sizeof(Block);

struct Header {
  uint64_t used;  // units after the header
  FreeStack small[kSmallClasses][kStacksPerSmallClass];
  FreeStack large[kClasses];
};
static_assert(sizeof(Header) <= abi::kHeapHeaderBytes);

FERRY_INLINE Block* blocks() { return reinterpret_cast<Block*>(flat(__ferry_heap).start); }
FERRY_INLINE Header& header() { return *reinterpret_cast<Header*>(blocks()); }
FERRY_INLINE uint64_t capacity() { return flat(__ferry_heap).bytes / sizeof(Block) - kFirstBlock; }

FERRY_INLINE uint32_t classOf(uint64_t units) {
  if (units <= 8) return uint32_t(units);
  uint32_t exponent = 61 - __builtin_clzll(units - 1);
  return 4 * exponent + uint32_t((units - 1) >> exponent) + 1;
}

FERRY_INLINE uint64_t unitsOf(uint32_t size_class) {
  if (size_class <= 8) return size_class;
  uint32_t exponent = (size_class - 5) / 4;
  return uint64_t(size_class - 4 * exponent) << exponent;
}

FERRY_INLINE uint32_t stacksOf(uint32_t size_class) {
  return size_class < kSmallClasses ? kStacksPerSmallClass : 1;
}

FERRY_INLINE FreeStack* stackOf(uint32_t size_class, uint32_t index) {
  return size_class < kSmallClasses ? &header().small[size_class][index % kStacksPerSmallClass]
                                    : &header().large[size_class];
}

FERRY_INLINE FreeStack* ownStack(uint32_t size_class) {
  return stackOf(size_class, threadInBlock() + 97 * blockInGrid());
}

FERRY_INLINE FreeStack withTop(FreeStack stack, uint32_t position) {
  return ((stack >> 32) + 1) << 32 | position;
}

FERRY_INLINE void push(FreeStack* stack, Block* block) {
  FreeStack seen = atomicLoad<Scope::Device>(stack);
  do {
    atomicStore<Scope::Device>(&block->next_free, uint32_t(seen));
    fence<Order::Release, Scope::Device>();
  } while (!compareExchange<Scope::Device>(stack, seen, withTop(seen, block - blocks())));
}

FERRY_INLINE Block* pop(FreeStack* stack) {
  FreeStack seen = atomicLoad<Scope::Device>(stack);
  while (uint32_t(seen) != 0) {
    fence<Order::Acquire, Scope::Device>();
    Block* block = blocks() + uint32_t(seen);
    uint32_t next = atomicLoad<Scope::Device>(&block->next_free);
    if (compareExchange<Scope::Device>(stack, seen, withTop(seen, next))) return block;
  }
  return nullptr;
}

// The first test keeps a request that cannot fit from using up the room that is left.
FERRY_INLINE Block* takeFresh(uint32_t size_class) {
  uint64_t units = unitsOf(size_class);
  if (atomicLoad<Scope::Device>(&header().used) + units > capacity()) return nullptr;
  uint64_t position = atomicAdd<Scope::Device>(&header().used, units);
  if (position + units > capacity()) return nullptr;
  fence<Order::Acquire, Scope::Device>();
  Block* block = blocks() + kFirstBlock + position;
  block->size_class = size_class;
  block->distance = 0;
  return block;
}

FERRY_INLINE bool giveBackIfLast(Block* block) {
  uint64_t position = block - blocks() - kFirstBlock;
  uint64_t end = position + unitsOf(block->size_class);
  fence<Order::Release, Scope::Device>();
  return compareExchange<Scope::Device>(&header().used, end, position);
}

FERRY_INLINE Block* takeAnyThatFits(uint32_t smallest_class) {
  for (uint32_t size_class = smallest_class; size_class < kClasses; size_class++)
    for (uint32_t index = 0; index < stacksOf(size_class); index++)
      if (Block* block = pop(stackOf(size_class, index))) return block;
  return nullptr;
}

FERRY_INLINE Block* blockOf(void* address) {
  Block* nearest = static_cast<Block*>(address) - 1;
  return nearest - nearest->distance;
}

}  // namespace

[[gnu::noinline]] void* allocate(size_t bytes, size_t alignment) {
  alignment = max(alignment, kHeapAlignment);
  if (bytes > abi::kLargestHeap || alignment > abi::kLargestHeap - bytes) return nullptr;
  uint32_t size_class = classOf((bytes + alignment + sizeof(Block) - 1) / sizeof(Block));
  Block* block = pop(ownStack(size_class));
  if (!block) block = takeFresh(size_class);
  if (!block) block = takeAnyThatFits(size_class);
  if (!block) return nullptr;
  size_t distance = (-reinterpret_cast<uintptr_t>(block + 1) & (alignment - 1)) / sizeof(Block);
  block[distance].distance = uint32_t(distance);
  return block + distance + 1;
}

void* allocateOrFail(size_t bytes, size_t alignment) {
  void* address = allocate(bytes, alignment);
  if (!address) fail("the device's heap is full; set LIBOMPTARGET_HEAP_SIZE to more bytes");
  return address;
}

[[gnu::noinline]] void release(void* address) {
  if (!address) return;
  Block* block = blockOf(address);
  if (block->size_class >= kSmallClasses && giveBackIfLast(block)) return;
  push(ownStack(block->size_class), block);
}

void* allocateZeroed(size_t count, size_t bytes_each, size_t alignment) {
  size_t bytes;
  if (__builtin_mul_overflow(count, bytes_each, &bytes)) return nullptr;
  void* address = allocate(bytes, alignment);
  if (address) __builtin_memset(address, 0, bytes);
  return address;
}

[[gnu::noinline]] void* reallocate(void* address, size_t bytes, size_t alignment) {
  if (!address) return allocate(bytes, alignment);
  Block* block = blockOf(address);
  size_t room =
      reinterpret_cast<char*>(block + unitsOf(block->size_class)) - static_cast<char*>(address);
  if (bytes <= room && reinterpret_cast<uintptr_t>(address) % alignment == 0) return address;
  void* moved = allocate(bytes, alignment);
  if (!moved) return nullptr;
  __builtin_memcpy(moved, address, min(room, bytes));
  release(address);
  return moved;
}

extern "C" {

// For the variables that compiler/passes/gpu/memory/share_variables.cpp takes off the stack.
void* __ferry_allocate_variable(size_t bytes, size_t alignment) {
  return allocateOrFail(bytes, alignment);
}
void __ferry_free_variable(void* address) { release(address); }

}  // extern "C"

}  // namespace ferry::devicert
