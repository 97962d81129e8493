// What the passes and the GPU device runtime agree on for reductions.
#pragma once

#include <stdint.h>

namespace ferry::abi {

// Which threads have values, and which get the result. In general the first thread gets it.
enum class ReductionScope : uint32_t {
  Region,       // the threads of the current parallel region
  League,       // all teams, and in each the threads that come to the call
  Block,        // the threads of the block
  Grid,         // every thread of the launch
  BlockToAll,   // as Block, and they all get the result
  BlocksToAll,  // one value a block; all threads of one block get the result
};

// A record is a clause's variables, packed into 32-bit words.
inline constexpr uint32_t kSmallRecordWords = 16;
inline constexpr uint32_t kLargeExchangeWords = 256;

// The shared memory through which the warps of a team pass their records.
constexpr uint32_t exchangeWords(uint32_t record_words, uint32_t warps) {
  if (record_words <= kSmallRecordWords) return record_words * warps;
  return record_words < kLargeExchangeWords ? record_words : kLargeExchangeWords;
}

// How the elements of an array are reduced, where threads have no copies of it.
enum class TableOperation : uint32_t {
  Add,
  And,
  Or,
  Xor,
  SignedMin,
  SignedMax,
  UnsignedMin,
  UnsignedMax,
  RealMin,
  RealMax,
};

constexpr bool isMinOrMax(TableOperation operation) {
  return operation >= TableOperation::SignedMin;
}

// The state of one element of a floating-point array: see device/openmp/arrays/order_free_sum.h.
inline constexpr uint32_t kSumBytes = 32;
// Where threads have copies of such an array, shared memory holds this many elements for each warp.
inline constexpr uint32_t kSummedAtOnce = 64;
// The most shared memory for the table of one array. More would leave few teams resident.
inline constexpr uint32_t kLargestTableBytes = 16 << 10;
// What comes before the table of a Fortran array whose size is not a constant.
inline constexpr uint32_t kArrayStateBytes = 32;

// How many times the sums of `count` elements are repeated in a table of at most `bytes`.
constexpr uint32_t tableCopies(uint64_t count, uint32_t bytes) {
  constexpr uint32_t kMost = 32;
  if (count == 0 || count > bytes / kSumBytes) return 0;
  uint32_t copies = bytes / kSumBytes / static_cast<uint32_t>(count);
  return copies < kMost ? copies : kMost;
}

// Scratch memory starts with a count of the teams that have arrived, on a cache line of its own.
// A record for each team follows.
inline constexpr uint32_t kScratchHeaderBytes = 128;

}  // namespace ferry::abi
