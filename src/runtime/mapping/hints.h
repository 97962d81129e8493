// A cache from addresses to the entries that hold them, which spares most lookups the walk down a
// tree: in a large table, a hit reads one line here and the entry's own.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <vector>

#include "runtime/mapping/entry.h"

namespace ferry::mapping {

// For arrays that are read at random, where translating an address costs as much as loading it.
template <typename T>
struct HugePageAllocator {
  using value_type = T;
  static constexpr size_t kHugePage = 2 << 20;

  HugePageAllocator() = default;
  template <typename U>
  explicit HugePageAllocator(const HugePageAllocator<U>& /*other*/) {}

  T* allocate(size_t count) {
    size_t bytes = count * sizeof(T);
    bool huge = bytes % kHugePage == 0;
    void* memory = std::aligned_alloc(huge ? kHugePage : alignof(T), bytes);
    if (!memory) throw std::bad_alloc();
    if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, size_t /*count*/) { std::free(memory); }
  bool operator==(const HugePageAllocator&) const = default;
};

// A hint is checked before it is used, and an erased entry is empty, so a stale one does no harm.
class Hints {
 public:
  Entry* find(Address host) const {
    uint64_t hash = hashOf(host);
    for (uint64_t hint : sets_[hash >> shift_].hints)
      if (tagOf(hint) == tagFor(hash) && entryOf(hint)->contains(host)) return entryOf(hint);
    return nullptr;
  }

  void remember(Address host, Entry& entry) {
    uint64_t hash = hashOf(host);
    auto& hints = sets_[hash >> shift_].hints;
    auto* slot = std::ranges::find_if(
        hints, [&](uint64_t hint) { return hint == 0 || tagOf(hint) == tagFor(hash); });
    if (slot == hints.end()) slot = &hints[evictions_++ % hints.size()];
    *slot = tagFor(hash) << kTagShift | reinterpret_cast<uint64_t>(&entry);
  }

  void forget(Address host) {
    uint64_t hash = hashOf(host);
    for (uint64_t& hint : sets_[hash >> shift_].hints)
      if (tagOf(hint) == tagFor(hash)) hint = 0;
  }

  // How many entries it serves well.
  size_t capacity() const { return sets_.size() * 4; }
  // Forgets everything.
  void grow() { sets_ = Sets(size_t{1} << (64 - --shift_)); }

 private:
  // A hint is an entry's address, below some bits of the hash that are never all zero.
  struct alignas(64) Set {
    std::array<uint64_t, 8> hints{};
  };
  using Sets = std::vector<Set, HugePageAllocator<Set>>;
  static constexpr unsigned kTagShift = 48;

  static uint64_t hashOf(Address host) { return host * 0x9e3779b97f4a7c15; }
  static uint64_t tagFor(uint64_t hash) { return (hash >> 24 & 0xffff) | 1; }
  static uint64_t tagOf(uint64_t hint) { return hint >> kTagShift; }
  static Entry* entryOf(uint64_t hint) {
    return reinterpret_cast<Entry*>(hint & ((uint64_t{1} << kTagShift) - 1));
  }

  unsigned shift_ = 58;
  Sets sets_ = Sets(size_t{1} << (64 - shift_));
  size_t evictions_ = 0;
};

}  // namespace ferry::mapping
