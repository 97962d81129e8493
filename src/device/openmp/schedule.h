// What the three kinds of worksharing loop have in common.
#pragma once

#include "abi/schedule.h"
#include "device/openmp/region.h"

namespace ferry::devicert {

// One of the threads or teams among which a loop is divided.
struct Participant {
  uint32_t index;
  uint32_t count;
};

FERRY_INLINE Participant thisTeam() { return {blockInGrid(), gridBlocks()}; }

FERRY_INLINE Participant thisThread() {
  const Region& region = currentRegion();
  return {region.thread_num, region.num_threads};
}

// Iterations are counted from 0, in an unsigned type.
template <typename Count>
struct Range {
  Count first;
  Count length;
};

// Contiguous shares whose lengths differ by at most one.
template <typename Count>
FERRY_INLINE Range<Count> evenShare(Count trips, Participant who) {
  Count each = trips / who.count;
  Count spare = trips % who.count;
  return {each * who.index + min<Count>(who.index, spare), each + (who.index < spare)};
}

template <typename Count>
FERRY_INLINE Count saturatingMultiply(Count a, Count b) {
  Count product;
  return __builtin_mul_overflow(a, b, &product) ? ~Count(0) : product;
}

}  // namespace ferry::devicert
