// The hardware's barrier waits for the whole block, and AMD has no other. A region of fewer
// threads counts its arrivals in shared memory instead.
#include "device/openmp/barrier.h"

#include "device/openmp/atomic.h"

namespace ferry::devicert {
namespace {

// Arrivals in the low half, completed barriers in the high half.
FERRY_SHARED uint32_t partial_barrier;
constexpr uint32_t kOneGeneration = 1U << 16;

// The last thread to arrive takes the same path as the others. On a branch of its own it could
// be held back, on a GPU with lanes in lock-step, by the lanes that wait for it.
FERRY_INLINE void partialBarrier(uint32_t threads) {
  uint32_t* word = &flat(partial_barrier);
  if constexpr (kLockStep) syncLanes(0);  // no lane starts to spin while others are on their way
  fence<Order::Release, Scope::Block>();
  uint32_t before = atomicAdd<Scope::Block>(word, 1U);
  bool last = before % kOneGeneration == threads - 1;
  atomicAdd<Scope::Block>(word, last ? kOneGeneration - threads : 0U);
  while (atomicLoad<Scope::Block>(word) / kOneGeneration == before / kOneGeneration) pause();
  fence<Order::Acquire, Scope::Block>();
}

}  // namespace

void teamBarrier() {
  const Region& region = currentRegion();
  if (region.whole_block)
    blockBarrier();
  else if (region.num_threads > 1)
    partialBarrier(region.num_threads);
}

void resetPartialBarrier() { flat(partial_barrier) = 0; }

extern "C" {

void __kmpc_barrier(void* /*place*/, int32_t /*thread*/) { teamBarrier(); }

// Cancellation is off, as OMP_CANCELLATION has it by default, so a request for it is ignored.
int32_t __kmpc_cancel(void* /*place*/, int32_t /*thread*/, int32_t /*kind*/) { return 0; }
int32_t __kmpc_cancellationpoint(void* /*place*/, int32_t /*thread*/, int32_t /*kind*/) {
  return 0;
}
int32_t __kmpc_cancel_barrier(void* /*place*/, int32_t /*thread*/) {
  teamBarrier();
  return 0;
}

void __kmpc_flush(void* /*place*/) { fence<Order::Sequential, Scope::System>(); }

}  // extern "C"

}  // namespace ferry::devicert
