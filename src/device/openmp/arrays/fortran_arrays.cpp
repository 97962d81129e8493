// Sums and real products of Fortran arrays whose size is not a constant.
// compiler/flang/fir/arrays/reductions.cpp writes the calls, so objects hold them and their
// parameters are fixed.
// compiler/passes/fortran/array_sums.h turns a `begin` of teams into a `place`, which says where in
// memory.
//
// An array is `bytes` long from `offset` bytes past its first element, gaps included. All the
// threads that meet the construct begin and end it.
#include "device/openmp/arrays/integer_table.h"
#include "device/openmp/arrays/real_array.h"
#include "device/openmp/heap.h"

namespace ferry::devicert {
namespace {

// What the calls pass on. The table follows it.
struct State {
  char* original;
  uint64_t count;
  uint64_t* totals;
  uint32_t copies;

  template <typename Array>
  FERRY_INLINE Array reals(uint32_t element_bytes) {
    return {original, element_bytes, count, totals, reinterpret_cast<uint64_t*>(this + 1), copies};
  }
  FERRY_INLINE IntegerTable integers(uint32_t element_bytes) {
    return {reinterpret_cast<uint32_t*>(this + 1), uint32_t(count) * copies, original,
            element_bytes, abi::TableOperation::Add};
  }
};
static_assert(sizeof(State) == abi::kArrayStateBytes);

// A parallel region's table is on the heap, where larger blocks are slower to get.
constexpr uint32_t kRegionTableBytes = 4032;

using StatePointer = State*;
FERRY_SHARED StatePointer new_state;

FERRY_INLINE void publish(State* state, const State& value, const Group& group) {
  if (group.rank == 0) *state = value;
  group.barrier();
}

// `totals` has room for the `host_count` elements that the host saw.
template <typename Array>
FERRY_INLINE void placeReals(uint32_t element_bytes, char* original, uint64_t count, State* state,
                             uint32_t table_bytes, uint64_t* totals, uint64_t host_count) {
  if (count > host_count)
    fail("a reduction array is larger on the device than on the host; allocate it on the host");
  Group group = threadsHere();
  publish(state, {original, count, totals, abi::tableCopies(count, table_bytes)}, group);
  state->reals<Array>(element_bytes).startTeam(group);
  state->reals<Array>(element_bytes).clearTable(group);
}

// Null for one thread, which updates in order.
FERRY_INLINE State* beginInRegion(char* original, uint64_t count) {
  Group group = threadsHere();
  if (group.size == 1) return nullptr;
  uint32_t copies = abi::tableCopies(count, kRegionTableBytes);
  uint64_t sum_bytes = count * max(copies, 1U) * abi::kSumBytes;
  if (group.rank == 0) {
    auto* state = static_cast<State*>(allocateOrFail(sizeof(State) + sum_bytes, alignof(State)));
    *state = {original, count, reinterpret_cast<uint64_t*>(state + 1), copies};
    flat(new_state) = state;
  }
  group.barrier();
  State* state = flat(new_state);
  for (uint64_t word = group.rank; word < sum_bytes / sizeof(uint64_t); word += group.size)
    state->totals[word] = 0;
  group.barrier();
  return state;
}

template <typename Array>
FERRY_INLINE void endInRegion(State* state, uint32_t element_bytes) {
  Group group = threadsHere();
  auto array = state->reals<Array>(element_bytes);
  group.barrier();
  for (uint64_t index = group.rank; index < array.count; index += group.size)
    array.updateOriginal(
        index, array.copies != 0 ? array.takeFromTable(index) : array.total(index).take());
  group.barrier();
  if (group.rank == 0) release(state);
}

}  // namespace

extern "C" {

State* __ferry_teams_array_place_integer(uint32_t element_bytes, char* first, int64_t offset,
                                         uint64_t bytes, State* state, uint32_t table_bytes) {
  uint64_t count = bytes / element_bytes;
  Group group = threadsHere();
  publish(state, {first + offset, count, nullptr, count * sizeof(uint32_t) <= table_bytes}, group);
  state->integers(element_bytes).clear(group);
  return state;
}

void __ferry_array_add_integer(State* state, uint32_t element_bytes, char* element, int64_t value) {
  state->integers(element_bytes).update(element - state->original, value, /*may_carry=*/true);
}

void __ferry_teams_array_end_integer(State* state, uint32_t element_bytes) {
  state->integers(element_bytes).flush(threadsHere());
}

#define FERRY_REAL_ENTRY_POINTS(kind, Array)                                                    \
  State* __ferry_teams_array_place_##kind(uint32_t element_bytes, char* first, int64_t offset,  \
                                          uint64_t bytes, State* state, uint32_t table_bytes,   \
                                          uint64_t* totals, uint64_t host_count) {              \
    placeReals<Array>(element_bytes, first + offset, bytes / element_bytes, state, table_bytes, \
                      totals, host_count);                                                      \
    return state;                                                                               \
  }                                                                                             \
  void __ferry_teams_array_end_##kind(State* state, uint32_t element_bytes) {                   \
    state->reals<Array>(element_bytes).flushTable(threadsHere());                               \
    state->reals<Array>(element_bytes).finishTeam(threadsHere());                               \
  }                                                                                             \
  State* __ferry_region_array_begin_##kind(uint32_t element_bytes, char* first, int64_t offset, \
                                           uint64_t bytes) {                                    \
    return beginInRegion(first + offset, bytes / element_bytes);                                \
  }                                                                                             \
  void __ferry_region_array_end_##kind(State* state, uint32_t element_bytes) {                  \
    if (state) endInRegion<Array>(state, element_bytes);                                        \
  }                                                                                             \
  void __ferry_array_add_##kind(State* state, uint32_t element_bytes, char* element,            \
                                double value) {                                                 \
    if (!state) return Array::updateAtomically(element, element_bytes, value);                  \
    state->reals<Array>(element_bytes)                                                          \
        .add(uint64_t(element - state->original) / element_bytes, value);                       \
  }

FERRY_REAL_ENTRY_POINTS(real, Sums)
FERRY_REAL_ENTRY_POINTS(product, Products)

}  // extern "C"

}  // namespace ferry::devicert
