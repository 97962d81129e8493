// The sum or product of a floating-point array, with no copy of it for each thread.
//
// Each element has an OrderFreeSum or an OrderFreeProduct in `totals`, which all teams share. If
// the array is small, a team adds to a table of its own, and that to the totals once. The table
// holds several copies of the array where they fit, so that the lanes of a warp seldom meet.
#pragma once

#include "device/openmp/arrays/order_free_product.h"
#include "device/openmp/arrays/order_free_sum.h"
#include "device/openmp/group.h"

namespace ferry::devicert {

template <template <Scope> class OrderFree>
struct RealArray {
  using Total = OrderFree<Scope::Device>;

  char* original;
  uint32_t element_bytes;
  uint64_t count;
  uint64_t* totals;  // null if one team reduces into the original, through its table or copies
  uint64_t* table;
  uint32_t copies;  // 0 if there is no table

  FERRY_INLINE static void updateAtomically(char* element, uint32_t element_bytes, double value) {
    if (element_bytes == sizeof(float))
      Total::combineAtomically(reinterpret_cast<float*>(element), float(value));
    else
      Total::combineAtomically(reinterpret_cast<double*>(element), value);
  }

  FERRY_INLINE Total total(uint64_t index) const { return {totals + index * kWords, 1}; }

  FERRY_INLINE void clearTable(const Group& group) const {
    for (uint32_t word = group.rank; word < entries() * kWords; word += group.size) table[word] = 0;
    group.barrier();
  }

  FERRY_INLINE void add(uint64_t index, double value) const {
    if (copies == 0) return total(index).add(value);
    entry(index, lane() * copies / kLanes).add(value);
  }

  FERRY_INLINE double takeFromTable(uint32_t index) const {
    double result = Total::kIdentity;
#pragma nounroll
    for (uint32_t copy = 0; copy < copies; copy++)
      result = Total::combine(result, entry(index, copy).take());
    return result;
  }

  FERRY_INLINE void updateOriginal(uint64_t index, double result) const {
    if (result != Total::kIdentity)
      updateAtomically(original + index * element_bytes, element_bytes, result);
  }

  // Takes a team's result for one element.
  FERRY_INLINE void deliver(uint64_t index, double result) const {
    totals ? total(index).add(result) : updateOriginal(index, result);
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
  FERRY_INLINE OrderFree<Scope::Block> entry(uint32_t index, uint32_t copy) const {
    return {table + index * copies + copy, entries()};
  }
};

using Sums = RealArray<OrderFreeSum>;
using Products = RealArray<OrderFreeProduct>;

}  // namespace ferry::devicert
