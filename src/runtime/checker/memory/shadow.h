// A byte of state for each byte of memory, which says whether that byte holds its variable's
// current value. The two copies of a mapped byte behave like two caches:
//
//   Shared   both have the value. A write by either side calls the library, and makes it
//   Owned    there, where nothing more need be done, and
//   stale    on the other side, whose state names the write that overtook it.
//
// Runs of one state share a chunk of shadow, so an array that is only read takes none.
#pragma once

#include <atomic>

#include "runtime/checker/types.h"

extern "C" [[gnu::visibility("default")]] ferry::abi::check::State __ferry_check_state;

namespace ferry::checker::shadow {

using namespace abi::check;

inline constexpr uint8_t kUntracked = 0;
inline constexpr uint8_t kHostOwned = 0x10;
inline constexpr uint8_t kHostShared = kHostWriteCalls;

// Every host access to device memory calls.
inline constexpr uint8_t kUninitialized = kHostReadCalls | kHostWriteCalls;  // also in gaps
inline constexpr uint8_t kDeviceShared = kUninitialized | kDeviceMayRead;
inline constexpr uint8_t kDeviceOwned = kDeviceShared | kDeviceMayWrite;

// Locals of a kernel that its threads share.
inline constexpr uint8_t kTeamVariable = 0x10 | kDeviceMayRead | kDeviceMayWrite;
inline constexpr uint8_t kKernelVariable = 0x20 | kDeviceMayRead | kDeviceMayWrite;
// One that only its thread's tasks and nested regions share.
inline constexpr uint8_t kThreadVariable = 0x30 | kDeviceMayRead | kDeviceMayWrite;
constexpr bool isKernelLocal(uint8_t state) {
  return state == kTeamVariable || state == kKernelVariable || state == kThreadVariable;
}

inline constexpr unsigned kWriters = 15;
constexpr uint8_t stale(unsigned writer) { return (writer + 1) << 4 | kUninitialized; }
constexpr bool isInvalid(uint8_t state) { return (state & 0xf) == kUninitialized; }
constexpr bool isStale(uint8_t state) { return isInvalid(state) && state != kUninitialized; }
constexpr unsigned writerOf(uint8_t state) { return (state >> 4) - 1; }

// Zeroed address space that takes memory only where it is written.
void* reserve(size_t bytes);

void start(bool checks_races);

inline std::atomic_ref<uint32_t> tableEntry(Address address) {
  return std::atomic_ref(__ferry_check_state.table[(address >> kChunkShift) % kChunkCount]);
}

inline uint8_t* bytesAt(uint32_t entry, Address address) {
  return __ferry_check_state.chunks + chunkOf(entry) * kChunkBytes + address % kChunkBytes;
}

inline uint8_t at(Address address) {
  return *bytesAt(tableEntry(address).load(std::memory_order_acquire), address);
}

// How many bytes from the start of a range have the state of the first.
size_t runLength(Range range);

void fill(Range range, uint8_t state);

// Gives back the chunks of a range that have come to hold one state.
void compact(Range range);

// Calls visit(run, state) for each run of one state. It may change the run that it is given.
template <typename Visit>
void forEachRun(Range range, Visit visit) {
  while (range.bytes > 0) {
    Range run{range.begin, runLength(range)};
    range = {run.end(), range.bytes - run.bytes};
    visit(run, at(run.begin));
  }
}

}  // namespace ferry::checker::shadow
