// The start of a kernel, and parallel regions.
//
// In an SPMD kernel every thread runs the team's sequential code, so a parallel region is a call.
//
// In a generic kernel the main thread runs that code alone, and posts each parallel region to the
// workers, who wait at a barrier. It has a warp to itself, after the workers': lanes that run in
// lock-step could not wait while one of them went on.
//
//   main:    sequential code | post | barrier |        | barrier | ... | post the end | barrier
//   workers:                          barrier | region | barrier | ...                  barrier
#include "device/openmp/barrier.h"
#include "device/openmp/region.h"

namespace ferry::devicert {
namespace {

using RegionBody = void (*)(void** arguments);
// The passes write one for each generic kernel, which calls the region with that number directly.
using Dispatcher = void (*)(uint32_t number, void** arguments);

constexpr uint32_t kEndOfKernel = 0;

struct Work {
  uint32_t number;
  uint32_t threads;
  void** arguments;
  Controls controls;
};

FERRY_SHARED Work posted_work;

FERRY_INLINE uint32_t mainThread() { return (blockThreads() - 1) / kLanes * kLanes; }

FERRY_INLINE void serveMainThread(Dispatcher dispatch) {
  const Work& work = flat(posted_work);
  while (true) {
    blockBarrier();
    if (work.number == kEndOfKernel) return;
    if (threadInBlock() < work.threads) {
      Region outer{.execution = Execution::Generic, .controls = work.controls};
      Region region = innerRegion(outer, threadInBlock(), work.threads);
      RegionScope scope(region);
      dispatch(work.number, work.arguments);
    }
    blockBarrier();
  }
}

FERRY_INLINE void runOnWorkers(const Work& work) {
  flat(posted_work) = work;
  resetPartialBarrier();
  blockBarrier();
  blockBarrier();
}

// The first barrier lets the previous region finish with the counter.
FERRY_INLINE void preparePartialRegion(Execution execution) {
  if (execution == Execution::SpmdWithoutJoin) blockBarrier();
  if (threadInBlock() == 0) resetPartialBarrier();
  blockBarrier();
}

FERRY_INLINE uint32_t teamSize(const Region& outer, bool allowed, int32_t asked) {
  if (!allowed || outer.level > 0 || outer.controls.max_active_levels == 0) return 1;
  uint32_t wanted = asked > 0 ? asked : outer.controls.requested_threads;
  uint32_t limit = threadLimit(outer.execution);
  return wanted == 0 ? limit : min(wanted, limit);
}

}  // namespace

extern "C" {

void __ferry_start_thread(Region* region, Execution execution) {
  *region = Region{.execution = execution};
}

// True for the main thread. The others return when the kernel is over for them.
bool __ferry_start_team(Dispatcher dispatch) {
  if (threadInBlock() == mainThread()) return true;
  if (threadInBlock() < threadLimit(Execution::Generic)) serveMainThread(dispatch);
  return false;
}

// For a generic kernel that has no parallel region.
bool __ferry_start_alone() { return threadInBlock() == mainThread(); }

void __ferry_end_team() {
  flat(posted_work).number = kEndOfKernel;
  blockBarrier();
}

bool __ferry_is_main_thread() { return isMainThread(currentRegion()); }

// `allowed` is the if clause, and `asked` the num_threads clause or a negative number.
void __ferry_parallel(RegionBody body, uint32_t number, void** arguments, int32_t allowed,
                      int32_t asked) {
  const Region& outer = currentRegion();
  uint32_t threads = teamSize(outer, allowed != 0, asked);
  if (isMainThread(outer)) return runOnWorkers({number, threads, arguments, outer.controls});

  bool outermost = outer.level == 0;
  Region region = innerRegion(outer, outermost ? threadInBlock() : 0, threads);
  region.whole_block = outermost && threads == blockThreads();
  if (outermost && !region.whole_block) preparePartialRegion(outer.execution);
  if (region.whole_block || region.thread_num < threads) {
    RegionScope scope(region);
    body(arguments);
  }
  if (outermost && outer.execution == Execution::Spmd) blockBarrier();
}

// The front ends pass this number back to the runtime, which has no use for it.
int32_t __kmpc_global_thread_num(void* /*place*/) { return 0; }

int32_t __kmpc_get_hardware_thread_id_in_block() { return threadInBlock(); }
int32_t __kmpc_get_hardware_num_threads_in_block() { return blockThreads(); }
int32_t __kmpc_get_hardware_num_blocks() { return gridBlocks(); }
int32_t __kmpc_get_warp_size() { return kLanes; }

// The launch has applied the limit already, and a GPU has no places to bind to.
void __kmpc_set_thread_limit(void* /*place*/, int32_t /*thread*/, int32_t /*limit*/) {}
void __kmpc_push_proc_bind(void* /*place*/, int32_t /*thread*/, int32_t /*policy*/) {}

}  // extern "C"

}  // namespace ferry::devicert
