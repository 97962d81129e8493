// How the cpu device's threads wait: they spin, then yield, then sleep. A fiber lets others run.
#pragma once

#include <atomic>
#include <cstdint>

namespace ferry::backends::cpu {

// A word whose changes threads can wait for. It must outlive every call that changes it.
class Watched {
 public:
  uint32_t load() const { return value_.load(); }
  void store(uint32_t value) {
    value_.store(value);
    wakeSleepers();
  }
  void bump() {
    value_++;
    wakeSleepers();
  }
  // Wakes nobody: for changes that no thread waits for.
  bool replaceQuietly(uint32_t expected, uint32_t value) {
    return value_.compare_exchange_strong(expected, value);
  }

  void waitWhile(uint32_t value);

  // For a condition that can only become true before a change of this word.
  template <typename Condition>
  void waitUntil(Condition holds) {
    for (uint32_t seen = load(); !holds(); seen = load()) waitWhile(seen);
  }

 private:
  void wakeSleepers();

  std::atomic<uint32_t> value_ = 0;
  std::atomic<uint32_t> sleepers_ = 0;
};

// Four zero bytes are an open lock, so one fits wherever a program keeps its locks.
class Lock {
 public:
  bool tryLock() {
    uint32_t expected = kOpen;
    return state_.compare_exchange_strong(expected, generation | kHeld, std::memory_order_acquire);
  }
  void lock() {
    if (!tryLock()) lockContended();
  }
  void unlock() {
    if (state_.exchange(kOpen, std::memory_order_release) & kContended) wakeOne();
  }

 private:
  static constexpr uint32_t kOpen = 0, kHeld = 1, kContended = 2, kNextGeneration = 4;
  // Each forked child has a new one, and may take a lock that a thread of its parent held.
  static inline constinit uint32_t generation = 0;
  [[gnu::constructor]] static void countGenerations();

  void lockContended();
  void wakeOne();

  std::atomic<uint32_t> state_ = kOpen;
};

// Counts threads beyond one a core. While there are any, spinning only delays the awaited thread.
void addSurplusThreads(int count);

}  // namespace ferry::backends::cpu
