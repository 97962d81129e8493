// For devices whose operations are done when their calls return: there is never anything to wait
// for.
#pragma once

#include "runtime/hal/hal.h"
#include "support/clock.h"

namespace ferry::backends {

class SynchronousEvent final : public hal::Event {
 public:
  bool done() override { return true; }
  void wait() override {}
};

class SynchronousQueue : public hal::Queue {
 public:
  void record(hal::Event& /*event*/) final {}
  void waitFor(hal::Event& /*event*/) final {}
  void synchronize() final {}

  void timed(const std::function<void()>& enqueue) final {
    uint64_t start = monotonicNanoseconds();
    enqueue();
    times_.push_back({start, monotonicNanoseconds()});
  }

  void takeTimes(std::vector<hal::Interval>& times) final {
    times.insert(times.end(), times_.begin(), times_.end());
    times_.clear();
  }

 private:
  std::vector<hal::Interval> times_;
};

}  // namespace ferry::backends
