// Loops whose threads ask for one chunk after another: dynamic, guided and runtime schedules, and
// ordered loops. A thread's own state lies in stack space that
// compiler/passes/gpu/regions/lower_loops.cpp hands in, in the place of the source location.
//
// The chunks of an ordered loop run one after another. A thread whose turn has not come is given
// an empty chunk and asks again: were it to wait in here, it would hold up the lanes that run in
// lock-step with it, one of which may have the turn.
#include "device/openmp/atomic.h"
#include "device/openmp/barrier.h"
#include "device/openmp/schedule.h"

namespace ferry::devicert {
namespace {

struct DynamicLoop {
  uint64_t lower;
  uint64_t trips;
  uint64_t chunk;
  uint64_t next_chunk;  // of a static schedule: the number of this thread's next one
  Participant who;
  abi::Schedule schedule;
  bool ordered;
  bool has_turn;
};
static_assert(sizeof(DynamicLoop) <= abi::kDynamicLoopBytes);

using Chunk = Range<uint64_t>;

// Iterations handed out so far or, in an ordered loop, chunks finished.
FERRY_SHARED uint64_t progress;

FERRY_INLINE void useRuntimeSchedule(DynamicLoop& loop) {
  const Controls& controls = currentRegion().controls;
  loop.chunk = max(controls.schedule_chunk, 1);
  switch (int32_t{abi::withoutModifiers(controls.schedule_kind)}) {
    case 1: loop.schedule = controls.schedule_chunk > 0 ? abi::kStaticChunked : abi::kStatic; break;
    case 2: loop.schedule = abi::kDynamic; break;
    case 3: loop.schedule = abi::kGuided; break;
    default: loop.schedule = abi::kAuto; break;
  }
}

FERRY_INLINE bool isFirstComeFirstServed(abi::Schedule schedule) {
  return schedule == abi::kDynamic || schedule == abi::kGuided;
}

FERRY_INLINE void start(DynamicLoop& loop, int32_t schedule, uint64_t lower, uint64_t trips,
                        int64_t chunk) {
  int32_t kind = abi::withoutModifiers(schedule);
  bool ordered = abi::isOrdered(kind);
  Participant who = thisThread();
  loop = {.lower = lower,
          .trips = trips,
          .chunk = uint64_t(max<int64_t>(chunk, 1)),
          .next_chunk = who.index,
          .who = who,
          .schedule = abi::Schedule(ordered ? kind - abi::kOrderedOffset : kind),
          .ordered = ordered && who.count > 1};
  if (loop.schedule == abi::kRuntime) useRuntimeSchedule(loop);
  if (who.count == 1 || currentRegion().serial_loop) {
    if (who.index != 0) loop.trips = 0;
    loop.who = {0, 1};
    loop.next_chunk = 0;
    loop.schedule = abi::kStatic;
    return;
  }
  if (loop.ordered && isFirstComeFirstServed(loop.schedule)) loop.schedule = abi::kStaticChunked;
  if (!loop.ordered && !isFirstComeFirstServed(loop.schedule)) return;
  teamBarrier();  // an earlier nowait loop may still be counting
  if (who.index == 0) flat(progress) = 0;
  teamBarrier();
}

FERRY_INLINE Chunk chunkAt(const DynamicLoop& loop, uint64_t first, uint64_t length) {
  return first < loop.trips ? Chunk{first, min(length, loop.trips - first)} : Chunk{};
}

FERRY_INLINE Chunk staticChunk(const DynamicLoop& loop) {
  if (loop.schedule != abi::kStatic)
    return chunkAt(loop, saturatingMultiply(loop.next_chunk, loop.chunk), loop.chunk);
  return loop.next_chunk == loop.who.index ? evenShare(loop.trips, loop.who) : Chunk{};
}

// The counter is in chunks, so that it cannot overflow when each thread overshoots it once.
FERRY_INLINE Chunk dynamicChunk(const DynamicLoop& loop) {
  uint64_t number = atomicAdd<Scope::Block>(&flat(progress), uint64_t(1));
  return chunkAt(loop, saturatingMultiply(number, loop.chunk), loop.chunk);
}

FERRY_INLINE Chunk guidedChunk(const DynamicLoop& loop) {
  uint64_t first = atomicLoad<Scope::Block>(&flat(progress));
  while (true) {
    Chunk chunk = chunkAt(loop, first, max(loop.chunk, (loop.trips - first) / 2 / loop.who.count));
    if (chunk.length == 0) return chunk;
    if (compareExchange<Scope::Block>(&flat(progress), first, first + chunk.length)) return chunk;
  }
}

FERRY_INLINE void passTurnOn(DynamicLoop& loop) {
  fence<Order::Release, Scope::Block>();
  atomicAdd<Scope::Block>(&flat(progress), uint64_t(1));
  loop.has_turn = false;
}

FERRY_INLINE bool tryToTakeTurn(DynamicLoop& loop) {
  loop.has_turn = atomicLoad<Scope::Block>(&flat(progress)) == loop.next_chunk;
  if (loop.has_turn)
    fence<Order::Acquire, Scope::Block>();
  else
    pause();
  return loop.has_turn;
}

template <typename Index>
FERRY_INLINE bool next(DynamicLoop& loop, int32_t* is_last, Index* lower, Index* upper) {
  if (loop.has_turn) passTurnOn(loop);
  Chunk chunk = loop.schedule == abi::kDynamic  ? dynamicChunk(loop)
                : loop.schedule == abi::kGuided ? guidedChunk(loop)
                                                : staticChunk(loop);
  if (chunk.length == 0) return false;
  if (loop.ordered && !tryToTakeTurn(loop)) {
    *lower = 1;
    *upper = 0;
    return true;
  }
  loop.next_chunk += loop.who.count;
  *lower = Index(loop.lower + chunk.first);
  *upper = Index(loop.lower + chunk.first + chunk.length - 1);
  *is_last = chunk.first + chunk.length == loop.trips;
  return true;
}

template <typename Index>
FERRY_INLINE uint64_t tripsBetween(Index lower, Index upper) {
  return upper < lower ? 0 : uint64_t(upper) - uint64_t(lower) + 1;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define FERRY_DYNAMIC_LOOP(suffix, Index, Step)                                                 \
  void __kmpc_dispatch_init_##suffix(DynamicLoop* loop, int32_t, int32_t schedule, Index lower, \
                                     Index upper, Step, Step chunk) {                           \
    start(*loop, schedule, uint64_t(lower), tripsBetween(lower, upper), chunk);                 \
  }                                                                                             \
  int32_t __kmpc_dispatch_next_##suffix(DynamicLoop* loop, int32_t, int32_t* is_last,           \
                                        Index* lower, Index* upper, Step* stride) {             \
    *stride = 1;                                                                                \
    return next(*loop, is_last, lower, upper);                                                  \
  }                                                                                             \
  void __kmpc_dispatch_fini_##suffix(void*, int32_t) {}
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

FERRY_DYNAMIC_LOOP(4, int32_t, int32_t)
FERRY_DYNAMIC_LOOP(4u, uint32_t, int32_t)
FERRY_DYNAMIC_LOOP(8, int64_t, int64_t)
FERRY_DYNAMIC_LOOP(8u, uint64_t, int64_t)

void __kmpc_dispatch_deinit(void* /*place*/, int32_t /*thread*/) {}

// A thread that has a chunk has the turn.
void __kmpc_ordered(void* /*place*/, int32_t /*thread*/) {}
void __kmpc_end_ordered(void* /*place*/, int32_t /*thread*/) {}

}  // extern "C"

}  // namespace ferry::devicert
