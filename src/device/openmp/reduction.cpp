// Reductions, in three steps: shuffles within each warp, shared memory between the warps, and the
// queue's scratch memory between the teams, where the last team to arrive combines what all left.
// The order of every step depends on the launch shape alone, so floating-point results repeat.
//
// compiler/passes/gpu/reductions/lower_reductions.cpp packs a clause's variables into one record,
// and calls the entry points at the end of this file. Each returns whether the calling thread's
// record now holds the result. All arguments are constants, so a small record ends up in registers.
#include "abi/reduction.h"

#include "device/openmp/atomic.h"
#include "device/openmp/group.h"

namespace ferry::devicert {
namespace {

using abi::kSmallRecordWords;
using Combine = void (*)(uint32_t* into, uint32_t* from, void* context);

struct Record {
  uint32_t* value;
  uint32_t* other;  // room for another thread's value
  uint32_t words;
  Combine combine;
  void* context;
  uint32_t* exchange;  // shared memory: see abi::exchangeWords

  FERRY_INLINE void absorbOther() const { combine(value, other, context); }
  FERRY_INLINE void copy(uint32_t* to, const uint32_t* from) const {
    __builtin_memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), 4 * words);
  }
};

FERRY_INLINE void shuffleRecord(const Record& record, LaneMask mask, uint32_t source_lane) {
#pragma unroll
  for (uint32_t word = 0; word < kSmallRecordWords; word++)
    if (word < record.words) record.other[word] = shuffle(mask, record.value[word], source_lane);
  for (uint32_t word = kSmallRecordWords; word < record.words; word++)
    record.other[word] = shuffle(mask, record.value[word], source_lane);
}

// The first `count` threads of the group have values. Each warp's result goes to its first lane.
FERRY_INLINE void reduceWithinWarps(const Record& record, const Group& group, uint32_t count) {
  // The usual case needs no tests, and the hardware need not check a constant mask.
  if (record.words <= kSmallRecordWords && count == group.size && count % kLanes == 0) {
#pragma unroll
    for (uint32_t distance = kLanes / 2; distance > 0; distance /= 2) {
      shuffleRecord(record, ~LaneMask{0}, group.lane() ^ distance);
      record.absorbOther();
    }
    return;
  }
  LaneMask mask = group.lanes();
#pragma nounroll
  for (uint32_t distance = kLanes / 2; distance > 0; distance /= 2) {
    shuffleRecord(record, mask, (group.lane() + distance) % kLanes);
    if (group.lane() < distance && group.rank + distance < count) record.absorbOther();
  }
}

FERRY_INLINE void combineSmallRecords(const Record& record, const Group& group, uint32_t warps,
                                      bool wants_result) {
  if (group.lane() == 0) record.copy(record.exchange + group.warp() * record.words, record.value);
  group.barrier();
  if (wants_result) {
    record.copy(record.value, record.exchange);
    for (uint32_t warp = 1; warp < warps; warp++) {
      record.copy(record.other, record.exchange + warp * record.words);
      record.absorbOther();
    }
  }
  group.barrier();  // before the next reduction writes there
}

// Shared memory cannot hold one for every warp, so the warps take turns, a piece at a time.
FERRY_INLINE void combineLargeRecords(const Record& record, const Group& group, uint32_t warps,
                                      bool wants_result) {
  auto send = [&](uint32_t sender, bool receives, uint32_t* to) __attribute__((always_inline)) {
    for (uint32_t first = 0; first < record.words; first += abi::kLargeExchangeWords) {
      uint32_t words = min(record.words - first, abi::kLargeExchangeWords);
      if (group.rank == sender)
        for (uint32_t word = 0; word < words; word++)
          record.exchange[word] = record.value[first + word];
      group.barrier();
      if (receives)
        for (uint32_t word = 0; word < words; word++) to[first + word] = record.exchange[word];
      group.barrier();
    }
  };
  for (uint32_t warp = 1; warp < warps; warp++) {
    send(warp * kLanes, group.rank == 0, record.other);
    if (group.rank == 0) record.absorbOther();
  }
  send(0, wants_result, record.value);
}

// Every thread of the group calls this. The first `count` of them have values.
FERRY_INLINE bool reduceThreads(const Record& record, const Group& group, uint32_t count,
                                bool to_all) {
  bool wants_result = to_all || group.rank == 0;
  if (!group.whole_block && group.size == 1) return true;
  reduceWithinWarps(record, group, count);
  uint32_t warps = (count + kLanes - 1) / kLanes;
  if (record.words <= kSmallRecordWords)
    combineSmallRecords(record, group, warps, wants_result);
  else
    combineLargeRecords(record, group, warps, wants_result);
  return wants_result;
}

FERRY_SHARED uint32_t arrived_last;

// The group's first thread has the team's value.
FERRY_INLINE bool reduceTeams(const Record& record, const Group& group, char* scratch,
                              bool to_all) {
  auto* arrivals = reinterpret_cast<uint32_t*>(scratch);
  auto record_of = [&](uint32_t team) __attribute__((always_inline)) {
    return reinterpret_cast<uint32_t*>(scratch + abi::kScratchHeaderBytes) +
           size_t{team} * record.words;
  };
  uint32_t teams = gridBlocks();
  if (group.rank == 0) {
    record.copy(record_of(blockInGrid()), record.value);
    fence<Order::Release, Scope::Device>();
    bool last = atomicAdd<Scope::Device>(arrivals, 1U) == teams - 1;
    if (last) {
      fence<Order::Acquire, Scope::Device>();
      atomicStore<Scope::Device>(arrivals, 0U);  // for the queue's next kernel
    }
    flat(arrived_last) = last;
  }
  group.barrier();
  if (!flat(arrived_last)) return false;

  if (group.rank < teams) record.copy(record.value, record_of(group.rank));
  for (uint32_t team = group.rank + group.size; team < teams; team += group.size) {
    record.copy(record.other, record_of(team));
    record.absorbOther();
  }
  return reduceThreads(record, group, min(group.size, teams), to_all);
}

FERRY_INLINE bool reduceThreadsAndTeams(const Record& record, const Group& group, char* scratch) {
  reduceThreads(record, group, group.size, /*to_all=*/false);
  return reduceTeams(record, group, scratch, /*to_all=*/false);
}

}  // namespace

#define FERRY_REDUCTION(name)                                                                \
  extern "C" int32_t name(uint32_t* value, uint32_t* other, uint32_t words, Combine combine, \
                          void* context, uint32_t* exchange, [[maybe_unused]] char* scratch)
#define FERRY_RECORD \
  Record { value, other, words, combine, context, exchange }

// One for each abi::ReductionScope.

FERRY_REDUCTION(__ferry_reduce_region) {
  Group team = currentTeam();
  return reduceThreads(FERRY_RECORD, team, team.size, /*to_all=*/false);
}

// Flang reduces the teams from inside the parallel region, and Clang after it.
FERRY_REDUCTION(__ferry_reduce_league) {
  return reduceThreadsAndTeams(FERRY_RECORD, threadsHere(), scratch);
}

FERRY_REDUCTION(__ferry_reduce_block) {
  return reduceThreads(FERRY_RECORD, wholeBlock(), blockThreads(), /*to_all=*/false);
}

FERRY_REDUCTION(__ferry_reduce_grid) {
  return reduceThreadsAndTeams(FERRY_RECORD, wholeBlock(), scratch);
}

FERRY_REDUCTION(__ferry_reduce_block_to_all) {
  return reduceThreads(FERRY_RECORD, wholeBlock(), blockThreads(), /*to_all=*/true);
}

FERRY_REDUCTION(__ferry_reduce_blocks_to_all) {
  return reduceTeams(FERRY_RECORD, wholeBlock(), scratch, /*to_all=*/true);
}

}  // namespace ferry::devicert
