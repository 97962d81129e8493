// The sum of a floating-point array, with no copy of it for each thread.
//
// Each element has an OrderFreeSum in `totals`, which all teams share. If the array is small, a
// team adds to a table of its own, and that to the totals once. The table holds several copies of
// the array where they fit, so that the lanes of a warp seldom meet.
#pragma once

#include "devicert/arrays/order_free_sum.h"
#include "devicert/group.h"

namespace ferry::devicert {

FERRY_INLINE void addAtomically(char* element, uint32_t element_bytes, double value) {
  if (element_bytes == sizeof(float))
    atomicAdd<Scope::Device>(reinterpret_cast<float*>(element), float(value));
  else
    atomicAdd<Scope::Device>(reinterpret_cast<double*>(element), value);
}

struct RealArray {
  char* original;
  uint32_t element_bytes;
  uint64_t count;
  uint64_t* totals;  // null if one team reduces into the original, through its table or copies
  uint64_t* table;
  uint32_t copies;  // 0 if there is no table

  FERRY_INLINE OrderFreeSum<Scope::Device> total(uint64_t index) const {
    return {totals + index * kWords, 1};
  }

  FERRY_INLINE void clearTable(const Group& group) const {
    for (uint32_t word = group.rank; word < entries() * kWords; word += group.size) table[word] = 0;
    group.barrier();
  }

  FERRY_INLINE void add(uint64_t index, double value) const {
    if (copies == 0) return total(index).add(value);
    entry(index, lane() * copies / kLanes).add(value);
  }

  FERRY_INLINE double takeFromTable(uint32_t index) const {
    double sum = 0;
#pragma nounroll
    for (uint32_t copy = 0; copy < copies; copy++) sum += entry(index, copy).take();
    return sum;
  }

  // Takes a team's sum for one element.
  FERRY_INLINE void deliver(uint64_t index, double sum) const {
    if (totals) return total(index).add(sum);
    if (sum != 0) addAtomically(original + index * element_bytes, element_bytes, sum);
  }

  FERRY_INLINE void flushTable(const Group& group) const {
    if (copies == 0) return;
    group.barrier();
    for (uint32_t index = group.rank; index < count; index += group.size)
      deliver(index, takeFromTable(index));
  }

  // In a reduction over all teams, `totals` follows an abi::kSumBytes header, and both are zero
  // between kernels. Every team calls these once; the second adds the totals to the original.
  void startTeam(const Group& group) const;
  void finishTeam(const Group& group) const;

 private:
  static constexpr uint32_t kWords = OrderFreeSum<Scope::Block>::kWords;

  FERRY_INLINE uint32_t entries() const { return count * copies; }
  FERRY_INLINE OrderFreeSum<Scope::Block> entry(uint32_t index, uint32_t copy) const {
    return {table + index * copies + copy, entries()};
  }
};

}  // namespace ferry::devicert
