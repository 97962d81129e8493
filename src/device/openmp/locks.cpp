// Critical sections and OpenMP's locks.
#include "device/openmp/lock.h"

namespace ferry::devicert {
namespace {

// A nestable lock holds its owner above these bits, and its depth in them.
constexpr uint32_t kDepthBits = 20;
constexpr uint64_t kDepthMask = (uint64_t(1) << kDepthBits) - 1;

FERRY_INLINE uint64_t thisOwner() {
  return (uint64_t(blockInGrid()) * blockThreads() + threadInBlock()) << kDepthBits;
}

// The new depth, or 0 when this thread does not hold the lock.
FERRY_INLINE int32_t deepen(uint64_t* word) {
  uint64_t state = atomicLoad<Scope::Device>(word);
  if (state == 0 || (state & ~kDepthMask) != thisOwner()) return 0;
  atomicStore<Scope::Device>(word, state + 1);
  return int32_t((state + 1) & kDepthMask);
}

}  // namespace

extern "C" {

void __kmpc_critical(void* /*place*/, int32_t /*thread*/, uint32_t* name) { lock(name); }
void __kmpc_critical_with_hint(void* /*place*/, int32_t /*thread*/, uint32_t* name,
                               int32_t /*hint*/) {
  lock(name);
}
void __kmpc_end_critical(void* /*place*/, int32_t /*thread*/, uint32_t* name) { unlock(name); }

// Clang wraps a critical section in a loop over the block's threads, with these two.
LaneMask __kmpc_warp_active_thread_mask() { return activeLanes(); }
void __kmpc_syncwarp(LaneMask lanes) { syncLanes(lanes); }

// For the loop that compiler/passes/gpu/locks/serialize_locks.cpp writes.
LaneMask __ferry_waiting_lanes(bool waiting) { return ballot(waiting); }
bool __ferry_has_turn(LaneMask waiting) { return isFirstOf(waiting); }

void omp_init_lock(uint64_t* word) { *word = 0; }
void omp_init_lock_with_hint(uint64_t* word, int32_t /*hint*/) { *word = 0; }
void omp_destroy_lock(uint64_t* /*word*/) {}
void omp_set_lock(uint64_t* word) { lock(word); }
void omp_unset_lock(uint64_t* word) { unlock(word); }

// A caller that fails is likely to spin.
int32_t omp_test_lock(uint64_t* word) {
  if (tryLock(word)) return 1;
  pause();
  return 0;
}

void omp_init_nest_lock(uint64_t* word) { *word = 0; }
void omp_init_nest_lock_with_hint(uint64_t* word, int32_t /*hint*/) { *word = 0; }
void omp_destroy_nest_lock(uint64_t* /*word*/) {}

void omp_set_nest_lock(uint64_t* word) {
  if (deepen(word) == 0) lock(word, thisOwner() + 1);
}

int32_t omp_test_nest_lock(uint64_t* word) {
  if (int32_t depth = deepen(word)) return depth;
  if (tryLock(word, thisOwner() + 1)) return 1;
  pause();
  return 0;
}

void omp_unset_nest_lock(uint64_t* word) {
  uint64_t state = atomicLoad<Scope::Device>(word);
  if ((state & kDepthMask) == 1)
    unlock(word);
  else
    atomicStore<Scope::Device>(word, state - 1);
}

}  // extern "C"

}  // namespace ferry::devicert
