// How the teams finish a RealArray, and the entry points for sums of constant size, which
// compiler/passes/gpu/shapes/arrays/real_sums.h calls.
#include "device/openmp/arrays/real_array.h"

namespace ferry::devicert {
namespace {

// The teams that arrive last share the work of adding the totals to the original, a piece at a
// time. A team may wait for the others only if they have all started: it could otherwise be holding
// the place that one of them needs.
struct Progress {
  uint32_t started, arrived, pieces_taken, left;
};
static_assert(sizeof(Progress) <= abi::kSumBytes);

constexpr uint32_t kPieceElements = 2048, kNoPiece = ~0U;

FERRY_SHARED uint32_t piece_to_do;

FERRY_INLINE Progress& progressOf(uint64_t* totals) {
  return *reinterpret_cast<Progress*>(reinterpret_cast<char*>(totals) - abi::kSumBytes);
}

FERRY_INLINE uint32_t piecesOf(uint64_t count) {
  return (count + kPieceElements - 1) / kPieceElements;
}

// Whether this team helps. If so, all have arrived.
FERRY_INLINE bool arrive(Progress& progress, uint32_t pieces) {
  uint32_t teams = gridBlocks();
  fence<Order::Release, Scope::Device>();
  uint32_t to_come = teams - 1 - atomicAdd<Scope::Device>(&progress.arrived, 1U);
  if (to_come != 0) {
    if (to_come >= pieces || atomicLoad<Scope::Device>(&progress.started) != teams) return false;
    while (atomicLoad<Scope::Device>(&progress.arrived) != teams) pause();
  }
  fence<Order::Acquire, Scope::Device>();
  return true;
}

FERRY_INLINE void leave(Progress& progress) {
  if (atomicAdd<Scope::Device>(&progress.left, 1U) != gridBlocks() - 1) return;
  for (uint32_t* counter = &progress.started; counter <= &progress.left; counter++)
    atomicStore<Scope::Device>(counter, 0U);
}

template <typename Real, typename Array>
FERRY_INLINE void addToOriginal(const Array& array, uint64_t index) {
  Real& element = reinterpret_cast<Real*>(array.original)[index];
  if (double result = array.total(index).take(); result != Array::Total::kIdentity)
    element = Array::Total::combine(element, result);
}

// The first lane of each warp gets its sum.
FERRY_INLINE double sumInWarp(double value, const Group& group) {
#pragma unroll
  for (uint32_t distance = kLanes / 2; distance > 0; distance /= 2) {
    auto bits = __builtin_bit_cast(uint64_t, value);
    uint32_t source = (group.lane() + distance) % kLanes;
    uint32_t low = shuffle(group.lanes(), int32_t(bits), source);
    uint32_t high = shuffle(group.lanes(), int32_t(bits >> 32), source);
    if (group.rank + distance < group.size)
      value += __builtin_bit_cast(double, uint64_t{high} << 32 | low);
  }
  return value;
}

// Adds the block's copies of the elements from `first` on, as many as `by_warp` has room for.
template <bool unrolled>
FERRY_INLINE void addCopies(const Sums& array, const char* copy, uint32_t stride, uint32_t first,
                            double* by_warp) {
  Group group = wholeBlock();
  uint32_t count = min<uint32_t>(array.count - first, abi::kSummedAtOnce);
  auto post = [&](uint32_t index) __attribute__((always_inline)) {
    const char* element = copy + (first + index) * stride;
    double sum =
        sumInWarp(array.element_bytes == sizeof(float) ? *reinterpret_cast<const float*>(element)
                                                       : *reinterpret_cast<const double*>(element),
                  group);
    if (group.lane() == 0) by_warp[group.warp() * abi::kSummedAtOnce + index] = sum;
  };
  if constexpr (unrolled) {
#pragma unroll
    for (uint32_t index = 0; index < abi::kSummedAtOnce; index++)
      if (index < count) post(index);
  } else {
#pragma nounroll
    for (uint32_t index = 0; index < count; index++) post(index);
  }
  group.barrier();
  for (uint32_t index = group.rank; index < count; index += group.size) {
    double sum = 0;
    for (uint32_t warp = 0; warp * kLanes < group.size; warp++)
      sum += by_warp[warp * abi::kSummedAtOnce + index];
    array.deliver(first + index, sum);
  }
  group.barrier();
}

}  // namespace

template <template <Scope> class OrderFree>
void RealArray<OrderFree>::startTeam(const Group& group) const {
  if (totals && group.rank == 0 && piecesOf(count) > 1)
    atomicAdd<Scope::Device>(&progressOf(totals).started, 1U);
}

template <template <Scope> class OrderFree>
void RealArray<OrderFree>::finishTeam(const Group& group) const {
  group.barrier();
  if (!totals) return;
  Progress& progress = progressOf(totals);
  bool helps = group.rank == 0 && arrive(progress, piecesOf(count));
  while (true) {
    if (group.rank == 0)
      flat(piece_to_do) = helps ? atomicAdd<Scope::Device>(&progress.pieces_taken, 1U) : kNoPiece;
    group.barrier();
    uint64_t first = uint64_t{flat(piece_to_do)} * kPieceElements;
    group.barrier();
    if (first >= count) break;
    uint64_t end = min(first + kPieceElements, count);
#pragma nounroll
    for (uint64_t index = first + group.rank; index < end; index += group.size)
      element_bytes == sizeof(float) ? addToOriginal<float>(*this, index)
                                     : addToOriginal<double>(*this, index);
  }
  if (group.rank == 0) leave(progress);
}

template struct RealArray<OrderFreeSum>;
template struct RealArray<OrderFreeProduct>;

#define FERRY_ARRAY_PARAMETERS                                                               \
  char *original, uint32_t element_bytes, uint64_t count, uint64_t *totals, uint64_t *table, \
      uint32_t copies
#define FERRY_ARRAY \
  Sums { original, element_bytes, count, totals, table, copies }

extern "C" {

void __ferry_teams_array_start_sums(FERRY_ARRAY_PARAMETERS) {
  FERRY_ARRAY.startTeam(wholeBlock());
  if (copies != 0) FERRY_ARRAY.clearTable(wholeBlock());
}

// `offset` is in bytes of the original.
void __ferry_sums_add(FERRY_ARRAY_PARAMETERS, uint64_t offset, double value) {
  FERRY_ARRAY.add(offset >> __builtin_ctz(element_bytes), value);
}

void __ferry_teams_array_finish_sums(FERRY_ARRAY_PARAMETERS) {
  FERRY_ARRAY.flushTable(wholeBlock());
  FERRY_ARRAY.finishTeam(wholeBlock());
}

// These two serve a thread that has a copy after all, with `stride` bytes between its elements. A
// small one is only ever indexed by constants here, so that it can stay in registers.
void __ferry_teams_array_clear_copy(char* copy, uint32_t stride, uint32_t element_bytes,
                                    uint32_t count) {
  if (stride == element_bytes) return void(__builtin_memset(copy, 0, count * element_bytes));
  for (uint32_t index = 0; index < count; index++)
    if (element_bytes == sizeof(float))
      *reinterpret_cast<float*>(copy + index * stride) = 0;
    else
      *reinterpret_cast<double*>(copy + index * stride) = 0;
}

void __ferry_teams_array_add_copies(FERRY_ARRAY_PARAMETERS, const char* copy, uint32_t stride,
                                    double* by_warp) {
  if (stride == element_bytes && count <= abi::kSummedAtOnce)
    return addCopies<true>(FERRY_ARRAY, copy, stride, 0, by_warp);
#pragma nounroll
  for (uint32_t first = 0; first < count; first += abi::kSummedAtOnce)
    addCopies<false>(FERRY_ARRAY, copy, stride, first, by_warp);
}

}  // extern "C"

}  // namespace ferry::devicert
