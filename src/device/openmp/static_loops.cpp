// Loops with a static schedule, as Clang emits them: the runtime narrows the bounds to the
// caller's first chunk, and the caller adds the stride to both to reach the next. The step is
// always 1. compiler/passes/gpu/regions/lower_loops.cpp keeps the caller's additions from
// overflowing.
#include "device/openmp/schedule.h"

namespace ferry::devicert {
namespace {

template <typename Index>
struct Bounds {
  using Count = __make_unsigned(Index);
  static constexpr Count kLargestIndex = ~Count(0) >> __is_signed(Index);

  int32_t* is_last;
  Index* lower;
  Index* upper;
  Index* stride;

  FERRY_INLINE Count trips() const {
    if (__is_signed(Index) && *upper < *lower) return 0;
    return Count(*upper) - Count(*lower) + 1;
  }

  // An empty range ends just before it starts.
  FERRY_INLINE void narrow(Range<Count> range, Count step, bool last) const {
    Count first = Count(*lower) + range.first;
    *lower = first;
    *upper = first + range.length - 1;
    *stride = min(step, kLargestIndex);
    *is_last = last;
  }
};

template <typename Index>
FERRY_INLINE void divideEvenly(Bounds<Index> bounds, Participant who) {
  auto trips = bounds.trips();
  auto share = evenShare(trips, who);
  bounds.narrow(share, trips, share.length != 0 && share.first + share.length == trips);
}

template <typename Index, typename Count = typename Bounds<Index>::Count>
FERRY_INLINE void dealChunks(Bounds<Index> bounds, Participant who, Count chunk) {
  Count trips = bounds.trips();
  Count first = min(saturatingMultiply<Count>(chunk, who.index), trips);
  bool last = trips != 0 && (trips - 1) / chunk % who.count == who.index;
  bounds.narrow({first, min(chunk, trips - first)}, saturatingMultiply<Count>(chunk, who.count),
                last);
}

template <typename Index, typename Chunk>
FERRY_INLINE void divide(Bounds<Index> bounds, Participant who, int32_t schedule, Chunk chunk) {
  abi::Schedule kind = abi::withoutModifiers(schedule);
  if (kind == abi::kStatic || kind == abi::kDistribute)
    divideEvenly(bounds, who);
  else
    dealChunks(bounds, who, typename Bounds<Index>::Count(max<Chunk>(chunk, 1)));
}

template <typename Index, typename Chunk>
FERRY_INLINE void divideAmongThreads(Bounds<Index> bounds, int32_t schedule, Chunk chunk) {
  if (abi::isAmongTeams(abi::withoutModifiers(schedule)))
    return divide(bounds, thisTeam(), schedule, chunk);
  Participant who = thisThread();
  if (!currentRegion().serial_loop) return divide(bounds, who, schedule, chunk);
  if (who.index == 0) return divide(bounds, {0, 1}, schedule, chunk);
  bounds.narrow({bounds.trips(), 0}, 1, false);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define FERRY_STATIC_LOOP(suffix, Index, Chunk)                                                   \
  void __kmpc_for_static_init_##suffix(void*, int32_t, int32_t schedule, int32_t* is_last,        \
                                       Index* lower, Index* upper, Index* stride, Chunk,          \
                                       Chunk chunk) {                                             \
    divideAmongThreads(Bounds<Index>{is_last, lower, upper, stride}, schedule, chunk);            \
  }                                                                                               \
  void __kmpc_distribute_static_init_##suffix(void*, int32_t, int32_t schedule, int32_t* is_last, \
                                              Index* lower, Index* upper, Index* stride, Chunk,   \
                                              Chunk chunk) {                                      \
    divide(Bounds<Index>{is_last, lower, upper, stride}, thisTeam(), schedule, chunk);            \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

FERRY_STATIC_LOOP(4, int32_t, int32_t)
FERRY_STATIC_LOOP(4u, uint32_t, int32_t)
FERRY_STATIC_LOOP(8, int64_t, int64_t)
FERRY_STATIC_LOOP(8u, uint64_t, int64_t)

void __kmpc_for_static_fini(void* /*place*/, int32_t /*thread*/) {}
void __kmpc_distribute_static_fini(void* /*place*/, int32_t /*thread*/) {}

// The iterations of a doacross loop wait only for earlier ones, and one thread runs them in order.
void __kmpc_doacross_init(void* /*place*/, int32_t /*thread*/, int32_t /*rank*/, void* /*bounds*/) {
  currentRegion().serial_loop = true;
}
void __kmpc_doacross_fini(void* /*place*/, int32_t /*thread*/) {
  currentRegion().serial_loop = false;
}
void __kmpc_doacross_wait(void* /*place*/, int32_t /*thread*/, int64_t* /*iteration*/) {}
void __kmpc_doacross_post(void* /*place*/, int32_t /*thread*/, int64_t* /*iteration*/) {}

}  // extern "C"

}  // namespace ferry::devicert
