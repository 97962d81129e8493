// Each operation is done when its call returns.
#include "backends/sim/queue.h"

#include <cstring>

#include "backends/sim/launch.h"
#include "backends/sim/module.h"
#include "support/clock.h"

namespace ferry::backends::sim {
namespace {

class Event final : public hal::Event {
 public:
  bool done() override { return true; }
  void wait() override {}
};

class Queue final : public hal::Queue {
 public:
  explicit Queue(Gpu& gpu) : gpu_(gpu) {}

  void copy(void* to, const void* from, size_t bytes, hal::Direction /*direction*/) override {
    std::memmove(to, from, bytes);
  }

  void fill(void* device, uint8_t value, size_t bytes) override {
    std::memset(device, value, bytes);
  }

  void launch(hal::Kernel& kernel, const hal::LaunchShape& shape,
              std::span<const uint64_t> arguments) override {
    runGrid({gpu_, kernel.info(), static_cast<Kernel&>(kernel).code(), shape, arguments});
  }

  void record(hal::Event& /*event*/) override {}
  void waitFor(hal::Event& /*event*/) override {}
  void synchronize() override {}

  hal::Interval timed(const std::function<void()>& enqueue) override {
    uint64_t start = monotonicNanoseconds();
    enqueue();
    return {start, monotonicNanoseconds()};
  }

 private:
  Gpu& gpu_;
};

}  // namespace

std::unique_ptr<hal::Queue> createQueue(Gpu& gpu) { return std::make_unique<Queue>(gpu); }

std::unique_ptr<hal::Event> createEvent() { return std::make_unique<Event>(); }

}  // namespace ferry::backends::sim
