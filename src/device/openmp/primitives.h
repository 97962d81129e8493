// All that the device runtime knows about hardware. Each vendor's header defines these, from
// intrinsics alone, so that the simulator can run the same code:
//
//   kLanes, kLockStep    lanes in a warp; whether they share one program counter
//   threadInBlock(), blockThreads(), blockInGrid(), gridBlocks()
//   blockBarrier()       waits for every thread of the block that has not exited, and orders memory
//   ballot(condition)    the lanes that are here together and for which it holds
//   ballotAmong(mask, condition)    the same among the mask's lanes, which all come here
//   activeLanes(), syncLanes(mask)
//   shuffle(mask, value, source_lane)
//   pause()              belongs in every spin-wait
//   clockTicks(), kTicksPerSecond
#pragma once

#include <stddef.h>
#include <stdint.h>

#define FERRY_INLINE [[gnu::always_inline]] inline

// A variable with one copy for each block. It holds garbage when the block starts.
#define FERRY_SHARED [[clang::loader_uninitialized]] __attribute__((address_space(3)))
#define FERRY_GLOBAL __attribute__((address_space(1)))

namespace ferry::devicert {
using LaneMask = uint64_t;
}

#ifdef __NVPTX__
#include "device/openmp/primitives/nvptx.h"
#else
#include "device/openmp/primitives/amdgcn.h"
#endif

namespace ferry::devicert {

FERRY_INLINE uint32_t lane() { return threadInBlock() % kLanes; }

// An ordinary reference to a variable of another address space.
template <typename T>
FERRY_INLINE T& flat(__attribute__((address_space(3))) T& variable) {
  return *(T*)&variable;
}

template <typename T>
FERRY_INLINE T& flat(FERRY_GLOBAL T& variable) {
  return *(T*)&variable;
}

template <typename T>
FERRY_INLINE T min(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
FERRY_INLINE T max(T a, T b) {
  return a < b ? b : a;
}

}  // namespace ferry::devicert
