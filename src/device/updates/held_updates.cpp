// Lets a core add to its own copies of the variables that a loop updates atomically: see
// compiler/passes/cpu/loops/hold_updates.cpp.
//
// The first address to ask for a slot keeps it, and the others are updated in memory. A loop
// that scatters too widely soon gives the table up, since its branches would be mispredicted.
#include "abi/held_updates.h"

#include <algorithm>
#include <bit>
#include <type_traits>

namespace ferry::abi {
namespace {

constexpr uint64_t kFree = 1, kUnusable = 3;  // no aligned address, so that null still crashes

template <typename T>
T& valueIn(uint64_t& word) {
  return reinterpret_cast<T&>(word);
}

template <typename T>
T* claim(HeldUpdates& table, uint64_t index, T* variable) {
  HeldUpdates::Slot& slot = table.slots[index];
  auto address = reinterpret_cast<uint64_t>(variable);
  slot.address = kUnusable;
  for (uint64_t i = 0; i < table.range_count; i++)
    if (address + sizeof(T) > table.ranges[i].begin && address < table.ranges[i].end)
      return nullptr;
  T first;
  __atomic_load(variable, &first, __ATOMIC_RELAXED);
  if constexpr (std::is_floating_point_v<T>)
    if (!__builtin_isfinite(first)) return nullptr;  // what is added to it could not be told later
  slot.address = address;
  valueIn<T>(table.first_values[index]) = first;
  return &(valueIn<T>(slot.value) = first);
}

// The change alone may overflow where the sum does not.
template <typename T>
T withChange(T found, T first, T last) {
  if constexpr (std::is_floating_point_v<T>)
    if (__builtin_isinf(last - first)) return 2 * (found / 2 + (last / 2 - first / 2));
  return found + (last - first);
}

// A variable that no other thread has changed gets the very bits that updates in memory would give.
template <typename T>
[[gnu::noinline]] void release(HeldUpdates& table) {
  for (uint64_t index = 0; index <= table.mask; index++) {
    HeldUpdates::Slot& slot = table.slots[index];
    if (slot.address <= kUnusable) continue;
    auto* variable = reinterpret_cast<T*>(slot.address);
    T first = valueIn<T>(table.first_values[index]), last = valueIn<T>(slot.value);
    T found = first, sum = last;
    while (!__atomic_compare_exchange(variable, &found, &sum, /*weak=*/false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED))
      sum = withChange(found, first, last);
  }
}

template <typename T>
[[gnu::noinline]] T* miss(HeldUpdates& table, uint64_t index, T* variable) {
  if (table.slots[index].address == kFree) return claim(table, index, variable);
  if (--table.misses_left == 0) release<T>(table);
  return nullptr;
}

// The core's copy of the variable, or null if it has none.
template <typename T>
[[gnu::always_inline]] T* hold(HeldUpdates& table, void* variable) {
  if (table.misses_left == 0) return nullptr;
  auto address = reinterpret_cast<uint64_t>(variable);
  // The higher bits keep the rows of a matrix from sharing slots.
  uint64_t element = address / sizeof(T);
  uint64_t index = (element + element / HeldUpdates::kSlots * 67) & table.mask;
  HeldUpdates::Slot& slot = table.slots[index];
  if (slot.address == address) [[likely]]
    return &valueIn<T>(slot.value);
  return miss(table, index, static_cast<T*>(variable));
}

}  // namespace

// A short loop would not repay clearing and reading a whole table.
extern "C" void __ferry_held_begin(HeldUpdates& table, uint64_t iterations) {
  table.misses_left = 1 + std::min<uint64_t>(iterations / 64, HeldUpdates::kSlots);
  table.mask = std::bit_floor(std::clamp<uint64_t>(iterations / 8, 1, HeldUpdates::kSlots)) - 1;
  for (uint64_t index = 0; index <= table.mask; index++) table.slots[index].address = kFree;
}

// The names end in LLVM's for the types.
#define FERRY_DEFINE(suffix, T)                                                     \
  extern "C" void* __ferry_held_copy_##suffix(HeldUpdates& table, void* variable) { \
    return hold<T>(table, variable);                                                \
  }                                                                                 \
  extern "C" void __ferry_held_end_##suffix(HeldUpdates& table) {                   \
    if (table.misses_left != 0) release<T>(table);                                  \
  }

FERRY_DEFINE(i32, uint32_t)
FERRY_DEFINE(i64, uint64_t)
FERRY_DEFINE(f32, float)
FERRY_DEFINE(f64, double)

}  // namespace ferry::abi
