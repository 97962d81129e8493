// A thread's OpenMP state.
//
// A GPU has no thread-local variables, and state in shared memory would cost every kernel space
// and barriers. So each thread keeps the state on its own stack, and
// compiler/passes/gpu/regions/pass_thread_state.cpp hands its address down as a hidden parameter to
// the functions that ask for it. Once a kernel is inlined the structure dissolves into constants
// and registers.
#pragma once

#include "abi/execution.h"
#include "device/openmp/primitives.h"

namespace ferry::devicert {

using abi::Execution;

// The control variables that device code can set.
struct Controls {
  uint32_t requested_threads;  // 0 for as many as there are
  int32_t schedule_kind;       // an omp_sched_t
  int32_t schedule_chunk;
  uint8_t max_active_levels;
  bool dynamic;
  uint16_t default_allocator;
};

inline constexpr Controls kInitialControls = {
    .schedule_kind = 1, .max_active_levels = 1, .default_allocator = 1};

// The innermost parallel region, as one of its threads sees it. The defaults describe a team's
// sequential code. Only the outermost region has more than one thread.
struct Region {
  Execution execution = Execution::Spmd;
  uint32_t level = 0;
  uint32_t thread_num = 0;
  uint32_t num_threads = 1;
  // Those of the outermost region, for the regions nested in it.
  uint32_t outer_thread_num = 0;
  uint32_t outer_num_threads = 1;
  // Every thread of the block is in this region, so the hardware's barrier serves it.
  bool whole_block = false;
  // Iterations of the current loop wait for earlier ones, so one thread takes them all.
  bool serial_loop = false;
  bool in_explicit_task = false;
  bool in_final_task = false;
  Controls controls = kInitialControls;
};
static_assert(sizeof(Region) <= abi::kRegionBytes);

// The pass replaces these two. A new region holds for the calling function and its callees.
extern "C" Region* __ferry_current_region();
extern "C" void __ferry_set_region(Region* region);

FERRY_INLINE Region& currentRegion() { return *__ferry_current_region(); }

// Makes a region current while this object lives.
class RegionScope {
 public:
  FERRY_INLINE explicit RegionScope(Region& region) : outer_(__ferry_current_region()) {
    __ferry_set_region(&region);
  }
  FERRY_INLINE ~RegionScope() { __ferry_set_region(outer_); }
  RegionScope(const RegionScope&) = delete;
  RegionScope& operator=(const RegionScope&) = delete;

 private:
  Region* outer_;
};

// The most threads that a parallel region can have. A generic kernel's block has a warp more.
FERRY_INLINE uint32_t threadLimit(Execution execution) {
  return execution == Execution::Generic ? blockThreads() - kLanes : blockThreads();
}

// Whether this thread runs the team's sequential code alone.
FERRY_INLINE bool isMainThread(const Region& region) {
  return region.execution == Execution::Generic && region.level == 0;
}

// The state of a thread in a parallel region that `outer` starts.
FERRY_INLINE Region innerRegion(const Region& outer, uint32_t thread_num, uint32_t num_threads) {
  Region inner = outer;
  inner.level = outer.level + 1;
  inner.thread_num = thread_num;
  inner.num_threads = num_threads;
  inner.whole_block = inner.serial_loop = inner.in_explicit_task = inner.in_final_task = false;
  if (outer.level == 0) {
    inner.outer_thread_num = thread_num;
    inner.outer_num_threads = num_threads;
  }
  return inner;
}

}  // namespace ferry::devicert
