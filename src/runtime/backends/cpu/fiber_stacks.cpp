#include "runtime/backends/cpu/fiber_stacks.h"

#include <sys/mman.h>

#include <atomic>
#include <cstring>
#include <new>
#include <utility>

#include "runtime/backends/cpu/fatal.h"
#include "runtime/backends/cpu/machine.h"

namespace ferry::backends::cpu {

// It lies at the top of the stack that it describes.
struct alignas(64) FiberStack {
  char* lowest;
  FiberStack* next_free = nullptr;
};

namespace {

constexpr size_t kGuardBytes = 64 << 10;
// A guard takes two of the 65,530 mappings that Linux allows a process by default.
constexpr uint32_t kMostGuards = 16384;
// Tops at the same offset in their pages would all compete for the same sets of the caches.
constexpr size_t kStagger = 9 * sizeof(FiberStack), kStaggerRange = 64 << 10;

std::atomic<uint32_t> stacks_mapped;
constinit thread_local FiberStack* free_stacks = nullptr;

size_t mappedBytes() {
  return kGuardBytes + (machine().fiber_stack_bytes / kStaggerRange + 2) * kStaggerRange;
}

struct UnmapAtThreadEnd {
  ~UnmapAtThreadEnd() {
    for (; free_stacks; stacks_mapped--)
      munmap(std::exchange(free_stacks, free_stacks->next_free)->lowest, mappedBytes());
  }
};

FiberStack& mapStack() {
  static thread_local UnmapAtThreadEnd unmap;
  void* lowest = mmap(nullptr, mappedBytes(), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (lowest == MAP_FAILED)
    stopProgram(Error(fmt::format(
        "the cpu device has no room for the stack of another thread of a team: {}; lower "
        "thread_limit, OMP_NUM_THREADS or OMP_STACKSIZE, or raise the limit that 'ulimit -v' shows",
        std::strerror(errno))));
  madvise(lowest, mappedBytes(), MADV_NOHUGEPAGE);
  uint32_t number = stacks_mapped++;
  if (number < kMostGuards) mprotect(lowest, kGuardBytes, PROT_NONE);
  char* top = static_cast<char*>(lowest) + mappedBytes() - number * kStagger % kStaggerRange;
  return *new (top - sizeof(FiberStack)) FiberStack{static_cast<char*>(lowest)};
}

}  // namespace

FiberStack& takeFiberStack() {
  return free_stacks ? *std::exchange(free_stacks, free_stacks->next_free) : mapStack();
}

void releaseFiberStack(FiberStack& stack) { stack.next_free = std::exchange(free_stacks, &stack); }

char* topOf(FiberStack& stack) { return reinterpret_cast<char*>(&stack); }

}  // namespace ferry::backends::cpu
