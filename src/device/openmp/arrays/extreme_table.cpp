// The min or max reduction of an array, for compiler/passes/gpu/shapes/arrays/extreme_tables.h. A
// team keeps its best values in one table in shared memory, and at the end offers them to the
// original. With no table, every value goes straight there. Few values are a record, so a thread
// looks at the element before it takes an atomic instruction.
//
// Values are compared by their rank, an unsigned integer that is larger for the better one. Ranks
// put +0 above -0 and a NaN below everything, so the result does not depend on who comes first.
#include "abi/reduction.h"
#include "device/openmp/atomic.h"
#include "device/openmp/group.h"

namespace ferry::devicert {
namespace {

using abi::TableOperation;

template <typename Bits, typename Real>
class ExtremeTable {
 public:
  FERRY_INLINE ExtremeTable(void* table, bool has_table, void* original, uint64_t count,
                            TableOperation operation)
      : table_(static_cast<Bits*>(table)),
        has_table_(has_table),
        original_(static_cast<Bits*>(original)),
        count_(count),
        operation_(operation) {}

  // The front ends start a real copy from the last finite number, which thus takes part.
  FERRY_INLINE void start(Bits initial, bool crosses_teams) const {
    Group group = wholeBlock();
    if (has_table_) {
      for (uint32_t index = group.rank; index < count_; index += group.size)
        table_[index] = rankOf(initial);
    } else if (rankOf(initial) != 0) {
      uint64_t team = crosses_teams ? blockInGrid() : 0, teams = crosses_teams ? gridBlocks() : 1;
      for (uint64_t index = team * group.size + group.rank; index < count_;
           index += teams * group.size)
        offerToOriginal(index, rankOf(initial));
    }
    group.barrier();
  }

  FERRY_INLINE void offer(uint64_t offset, Bits value) const {
    uint64_t index = offset / sizeof(Bits);
    Bits rank = rankOf(value);
    if (!has_table_) return offerToOriginal(index, rank);
    if (rank > atomicLoad<Scope::Block>(table_ + index))
      atomicMax<Scope::Block>(table_ + index, rank);
  }

  FERRY_INLINE void finish() const {
    if (!has_table_) return;
    Group group = wholeBlock();
    group.barrier();
    for (uint32_t index = group.rank; index < count_; index += group.size)
      offerToOriginal(index, table_[index]);
  }

 private:
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);

  FERRY_INLINE bool isReal() const {
    return operation_ == TableOperation::RealMin || operation_ == TableOperation::RealMax;
  }

  FERRY_INLINE Bits reverseForMin(Bits rank) const {
    using enum TableOperation;
    return operation_ == SignedMin || operation_ == UnsignedMin || operation_ == RealMin ? ~rank
                                                                                         : rank;
  }

  // The bits in which a value differs from its place in ascending order.
  FERRY_INLINE Bits flipped(bool negative) const {
    using enum TableOperation;
    if (operation_ == UnsignedMin || operation_ == UnsignedMax) return 0;
    return isReal() && negative ? ~Bits{0} : kSign;
  }

  FERRY_INLINE Bits rankOf(Bits value) const {
    if (isReal() && __builtin_isnan(__builtin_bit_cast(Real, value))) return 0;
    return reverseForMin(value ^ flipped((value & kSign) != 0));
  }

  FERRY_INLINE Bits valueOf(Bits rank) const {
    Bits place = reverseForMin(rank);
    return place ^ flipped((place & kSign) == 0);
  }

  FERRY_INLINE void offerToOriginal(uint64_t index, Bits rank) const {
    Bits seen = atomicLoad<Scope::Device>(original_ + index);
    while (rank > rankOf(seen))
      if (compareExchange<Scope::Device>(original_ + index, seen, valueOf(rank))) return;
  }

  Bits* table_;
  bool has_table_;
  Bits* original_;
  uint64_t count_;
  TableOperation operation_;
};

}  // namespace

#define FERRY_EXTREME_PARAMETERS                                                          \
  void *table, int32_t has_table, void *original, uint64_t count, uint32_t element_bytes, \
      TableOperation operation
#define FERRY_EXTREME_CALL(call)                                                              \
  element_bytes == sizeof(float)                                                              \
      ? ExtremeTable<uint32_t, float>(table, has_table != 0, original, count, operation).call \
      : ExtremeTable<uint64_t, double>(table, has_table != 0, original, count, operation).call

extern "C" {

void __ferry_teams_array_start_extremes(FERRY_EXTREME_PARAMETERS, uint64_t initial,
                                        int32_t crosses_teams) {
  FERRY_EXTREME_CALL(start(initial, crosses_teams != 0));
}

// `offset` is in bytes of the original.
void __ferry_extremes_offer(FERRY_EXTREME_PARAMETERS, uint64_t offset, uint64_t value) {
  FERRY_EXTREME_CALL(offer(offset, value));
}

void __ferry_teams_array_finish_extremes(FERRY_EXTREME_PARAMETERS) { FERRY_EXTREME_CALL(finish()); }

}  // extern "C"

}  // namespace ferry::devicert
