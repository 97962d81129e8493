// The table in which one core holds the sums of a loop's atomic additions. The device link writes
// its first fields, and device/updates has the rest of the code.
#pragma once

#include <cstdint>

namespace ferry::abi {

struct HeldUpdates {
  static constexpr uint64_t kSlots = 4096, kMostRanges = 16;

  struct Range {
    uint64_t begin, end;
  };
  struct Slot {
    uint64_t address;
    uint64_t value;  // in its first bytes
  };

  // All other memory that the loop reads or writes. Nothing in these is held.
  Range ranges[kMostRanges];
  uint64_t range_count;

  uint64_t misses_left;  // at 0, nothing is held any more
  uint64_t mask;         // of the slots in use
  Slot slots[kSlots];
  uint64_t first_values[kSlots];
};

}  // namespace ferry::abi
