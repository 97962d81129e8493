// The threads that carry out a reduction together.
#pragma once

#include "device/openmp/barrier.h"
#include "device/openmp/region.h"

namespace ferry::devicert {

// The block's first `size` threads, or any one thread alone.
struct Group {
  uint32_t rank;
  uint32_t size;
  bool whole_block;

  FERRY_INLINE void barrier() const { whole_block ? blockBarrier() : teamBarrier(); }
  FERRY_INLINE uint32_t lane() const { return rank % kLanes; }
  FERRY_INLINE uint32_t warp() const { return rank / kLanes; }

  // The lanes of the calling thread's warp that are in the group, for `shuffle`.
  FERRY_INLINE LaneMask lanes() const {
    return kLockStep ? 0 : ~0U >> (kLanes - min(size - warp() * kLanes, kLanes));
  }
};

FERRY_INLINE Group wholeBlock() { return {threadInBlock(), blockThreads(), true}; }

FERRY_INLINE Group currentTeam() {
  return {currentRegion().thread_num, currentRegion().num_threads, false};
}

// The threads that run the code at hand. Outside a parallel region that is all of them, unless the
// kernel has a main thread.
FERRY_INLINE Group threadsHere() {
  const Region& region = currentRegion();
  bool all = region.level == 0 ? region.execution != Execution::Generic : region.whole_block;
  return all ? wholeBlock() : currentTeam();
}

}  // namespace ferry::devicert
