// Worksharing and distribute loops. The front ends number every loop's iterations upwards by one,
// with inclusive bounds. All arithmetic here is on 64-bit offsets from the lower bound.
#include <algorithm>
#include <optional>
#include <type_traits>

#include "abi/cpu_runtime.h"
#include "abi/schedule.h"
#include "runtime/backends/cpu/openmp/entry_points.h"
#include "runtime/backends/cpu/openmp/team.h"
#include "runtime/backends/cpu/thread_pool.h"

namespace ferry::backends::cpu {
namespace {

template <typename Index>
uint64_t tripsOf(Index lower, Index upper) {
  return upper < lower ? 0 : static_cast<uint64_t>(upper) - static_cast<uint64_t>(lower) + 1;
}

uint64_t divideUp(uint64_t value, uint64_t by) { return value / by + (value % by != 0); }

// A member's first chunk, and the distance to each next one.
struct StaticShare {
  Range first;
  uint64_t stride;
  bool has_last;
};

// Where there is no next chunk, the stride leads just past the end: further could overflow.
StaticShare staticShare(uint64_t trips, uint64_t chunk, uint64_t members, uint64_t member) {
  if (chunk == 0) {
    Range range = evenShare(trips, members, member);
    return {range, std::max<uint64_t>(trips - range.begin, 1),
            range.begin < range.end && range.end == trips};
  }
  uint64_t chunks = divideUp(trips, chunk);
  if (member >= chunks) return {{trips, trips}, 1, false};
  uint64_t begin = member * chunk;
  return {{begin, begin + std::min(chunk, trips - begin)},
          member + members < chunks ? members * chunk : trips - begin,
          (chunks - 1) % members == member};
}

template <typename Index, typename Signed = std::make_signed_t<Index>>
void staticInit(Place, Unused, int32_t schedule, int32_t* is_last, Index* lower, Index* upper,
                Signed* stride, Signed /*increment*/, Signed chunk) {
  const Thread& thread = currentThread();
  schedule = abi::withoutModifiers(schedule);
  bool among_teams = abi::isAmongTeams(abi::Schedule(schedule));
  uint64_t members = among_teams ? thread.team.group.team_count : thread.team.size;
  uint64_t member = among_teams ? thread.team.group.team_number : thread.number;
  uint64_t trips = tripsOf(*lower, *upper), size = std::max<Signed>(chunk, 1);
  if (schedule == abi::kStatic || schedule == abi::kDistribute) size = 0;
  if (schedule == abi::kStaticSimd) size *= divideUp(divideUp(trips, members), size);
  StaticShare share = staticShare(trips, size, members, member);
  *is_last = share.has_last;
  *stride = share.stride;
  if (trips == 0) return;
  *upper = *lower + share.first.end - 1;
  *lower += share.first.begin;
}

void leaveDispatch(Thread& thread) {
  if (thread.dispatch.shared) leaveSharedLoop(thread, *thread.dispatch.shared);
  thread.dispatch = {};
}

void chooseSchedule(Dispatch& loop, int32_t schedule, const TaskSettings& settings) {
  switch (schedule) {
    case abi::kStaticChunked: loop.kind = kScheduleStatic; return;
    case abi::kDynamic: loop.kind = kScheduleDynamic; return;
    case abi::kStatic: loop.kind = kScheduleStatic, loop.chunk = 0; return;
    case abi::kRuntime:
      loop.kind = settings.schedule & ~kScheduleMonotonic;
      loop.chunk = std::max(settings.chunk, loop.kind == kScheduleStatic ? 0 : 1);
      return;
    default: loop.kind = kScheduleGuided;
  }
}

template <typename Index, typename Signed = std::make_signed_t<Index>>
void dispatchInit(Place, Unused, int32_t schedule, Index lower, Index upper, Signed /*increment*/,
                  Signed chunk) {
  Thread& thread = currentThread();
  leaveDispatch(thread);
  schedule = abi::withoutModifiers(schedule);
  Dispatch& loop = thread.dispatch;
  loop = {.ordered = abi::isOrdered(schedule),
          .lower = static_cast<uint64_t>(lower),
          .trips = tripsOf(lower, upper),
          .chunk = static_cast<uint64_t>(std::max<Signed>(chunk, 1))};
  chooseSchedule(loop, schedule - (loop.ordered ? abi::kOrderedOffset : 0), thread.task->settings);
  if (thread.team.size == 1)
    loop.kind = kScheduleStatic, loop.chunk = 0, loop.ordered = false;
  else
    loop.shared = &joinSharedLoop(thread);
}

Range nextStaticChunk(Dispatch& loop, uint64_t members, uint64_t member) {
  uint64_t round = loop.chunks_taken++, chunk = round * members + member;
  if (loop.chunk == 0) return round == 0 ? evenShare(loop.trips, members, member) : Range{};
  if (chunk >= divideUp(loop.trips, loop.chunk)) return {};
  return {chunk * loop.chunk, std::min(loop.trips, (chunk + 1) * loop.chunk)};
}

Range nextChunk(Thread& thread) {
  Dispatch& loop = thread.dispatch;
  if (loop.kind == kScheduleStatic) return nextStaticChunk(loop, thread.team.size, thread.number);
  uint64_t begin = loop.shared->next, size = 0;
  do {
    uint64_t left = loop.trips - begin;
    uint64_t guided = loop.kind == kScheduleDynamic ? 0 : left / (2 * thread.team.size);
    size = std::min(left, std::max(loop.chunk, guided));
  } while (size != 0 && !loop.shared->next.compare_exchange_weak(begin, begin + size));
  return {begin, begin + size};
}

template <typename Index, typename Signed = std::make_signed_t<Index>>
int32_t dispatchNext(Place, Unused, int32_t* is_last, Index* lower, Index* upper, Signed* stride) {
  Thread& thread = currentThread();
  Dispatch& loop = thread.dispatch;
  Range chunk = nextChunk(thread);
  if (chunk.begin == chunk.end) {
    leaveDispatch(thread);
    return 0;
  }
  loop.iteration = chunk.begin;
  *is_last = chunk.end == loop.trips;
  *lower = loop.lower + chunk.begin;
  *upper = loop.lower + chunk.end - 1;
  *stride = 1;
  return 1;
}

void awaitIteration(Thread& thread) {
  Dispatch& loop = thread.dispatch;
  thread.team.changes.waitUntil([&] { return loop.shared->ordered_turn >= loop.iteration; });
}

void passIteration(Thread& thread) {
  thread.dispatch.shared->ordered_turn = thread.dispatch.iteration + 1;
  thread.team.changes.bump();
}

// Flang gives each member of an ordered loop one static share, so whole shares take turns.
void awaitShare(Thread& thread) {
  Team& team = thread.team;
  uint64_t turn = thread.ordered_shares_met * team.size + thread.number;
  team.changes.waitUntil([&] { return team.ordered_shares_done == turn; });
}

void finishOrderedShare() {
  Thread& thread = currentThread();
  awaitShare(thread);
  thread.ordered_shares_met++;
  thread.team.ordered_shares_done++;
  thread.team.changes.bump();
}

void beginOrdered(Place, Unused) {
  Thread& thread = currentThread();
  if (thread.dispatch.ordered)
    awaitIteration(thread);
  else
    awaitShare(thread);
}

void endOrdered(Place, Unused) {
  Thread& thread = currentThread();
  if (thread.dispatch.ordered) passIteration(thread);
}

// After each iteration of an ordered loop, which need not have entered its ordered region.
void finishIteration(Place, Unused) {
  Thread& thread = currentThread();
  Dispatch& loop = thread.dispatch;
  if (!loop.ordered) return;
  awaitIteration(thread);
  if (loop.shared->ordered_turn == loop.iteration) passIteration(thread);
  loop.iteration++;
}

}  // namespace

EntryPoints loopEntryPoints() {
  return {{"__kmpc_for_static_init_4", staticInit<int32_t>},
          {"__kmpc_for_static_init_4u", staticInit<uint32_t>},
          {"__kmpc_for_static_init_8", staticInit<int64_t>},
          {"__kmpc_for_static_init_8u", staticInit<uint64_t>},
          {"__kmpc_dispatch_init_4", dispatchInit<int32_t>},
          {"__kmpc_dispatch_init_4u", dispatchInit<uint32_t>},
          {"__kmpc_dispatch_init_8", dispatchInit<int64_t>},
          {"__kmpc_dispatch_init_8u", dispatchInit<uint64_t>},
          {"__kmpc_dispatch_next_4", dispatchNext<int32_t>},
          {"__kmpc_dispatch_next_4u", dispatchNext<uint32_t>},
          {"__kmpc_dispatch_next_8", dispatchNext<int64_t>},
          {"__kmpc_dispatch_next_8u", dispatchNext<uint64_t>},
          {"__kmpc_dispatch_fini_4", finishIteration},
          {"__kmpc_dispatch_fini_4u", finishIteration},
          {"__kmpc_dispatch_fini_8", finishIteration},
          {"__kmpc_dispatch_fini_8u", finishIteration},
          {"__kmpc_ordered", beginOrdered},
          {"__kmpc_end_ordered", endOrdered},
          {"__ferry_finish_ordered_share", finishOrderedShare}};
}

}  // namespace ferry::backends::cpu
