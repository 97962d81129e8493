// What lets a forked child go on using its parent's cpu and sim devices.
#pragma once

#include <atomic>

#include "runtime/core/devices/stream.h"

namespace ferry::runtime {

// Call it once, before any other library's handlers are registered if possible: they then run
// before these, and are free to use the runtime.
void prepareForForks();

// While one lives, a fork by another thread waits, so that the child finds no directive half done.
// Every directive has one, so it makes do without a fence: one that slips through is no worse than
// one that takes too long to wait for.
class ForkDelay {
 public:
  explicit ForkDelay(Stream& stream) : directives_(stream.directives_under_way) {
    unsigned outer = directives_.load(std::memory_order_relaxed);
    if (forks.load(std::memory_order_relaxed) != 0 && outer == 0) [[unlikely]]
      waitForForks();
    directives_.store(outer + 1, std::memory_order_relaxed);
  }
  ~ForkDelay() {
    directives_.store(directives_.load(std::memory_order_relaxed) - 1, std::memory_order_release);
  }
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;

 private:
  friend void prepareForForks();
  static void waitForForks();

  static inline constinit std::atomic<int> forks = 0;  // under way

  std::atomic<unsigned>& directives_;
};

}  // namespace ferry::runtime
