#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "runtime/checker/types.h"

namespace ferry::checker {

// Values by address, over ranges that do not overlap. Thread-safe; a value outlives its entry for
// as long as someone holds it.
template <typename T>
class RangeMap {
 public:
  using Value = std::shared_ptr<T>;

  // What the new range covers is cut out of older ones.
  void assign(Range range, Value value) {
    std::unique_lock lock(mutex_);
    cut(range);
    if (range.bytes > 0) entries_[range.begin] = {range, std::move(value)};
  }

  void erase(Range range) {
    std::unique_lock lock(mutex_);
    cut(range);
  }

  // Valid until this thread next calls find() on a map of the same type. Checks call this for every
  // element, so each thread remembers its last few answers, misses included.
  T* find(Address address) const {
    thread_local Memory* memory = nullptr;
    if (!memory) [[unlikely]]
      memory = new Memory;
    uint64_t generation = generation_.load(std::memory_order_acquire);
    for (const Answer& answer : memory->answers)
      if (answer.entry.range.contains(address) && answer.map == this &&
          answer.generation == generation)
        return answer.entry.value.get();
    Answer& answer = memory->answers[memory->next++ % memory->answers.size()];
    answer = {entryOrGap(address), this, generation};
    return answer.entry.value.get();
  }

  std::vector<std::pair<Range, Value>> overlapping(Range range) const {
    std::shared_lock lock(mutex_);
    std::vector<std::pair<Range, Value>> found;
    for (auto it = firstReaching(range.begin); it != entries_.end() && it->first < range.end();
         ++it)
      found.emplace_back(it->second.range.within(range), it->second.value);
    return found;
  }

 private:
  struct Entry {
    Range range;
    Value value;
  };
  struct Answer {
    Entry entry;
    const RangeMap* map = nullptr;
    uint64_t generation = 0;
  };
  struct Memory {
    std::array<Answer, 8> answers;
    unsigned next = 0;
  };

  auto firstReaching(Address address) const {
    auto after = entries_.upper_bound(address);
    bool inside = after != entries_.begin() && std::prev(after)->second.range.contains(address);
    return inside ? std::prev(after) : after;
  }

  [[gnu::noinline]] Entry entryOrGap(Address address) const {
    std::shared_lock lock(mutex_);
    auto next = firstReaching(address);
    if (next != entries_.end() && next->first <= address) return next->second;
    Address begin = next == entries_.begin() ? 0 : std::prev(next)->second.range.end();
    return {{begin, (next == entries_.end() ? UINTPTR_MAX : next->first) - begin}, nullptr};
  }

  void cut(Range range) {
    generation_++;
    for (auto it = firstReaching(range.begin); it != entries_.end() && it->first < range.end();) {
      auto [old, value] = it->second;
      it = entries_.erase(it);
      if (old.begin < range.begin)
        entries_[old.begin] = {{old.begin, range.begin - old.begin}, value};
      if (old.end() > range.end())
        entries_[range.end()] = {{range.end(), old.end() - range.end()}, value};
    }
  }

  mutable ForkSafe<std::shared_mutex> mutex_;
  std::map<Address, Entry> entries_;
  std::atomic<uint64_t> generation_ = 1;
};

}  // namespace ferry::checker
