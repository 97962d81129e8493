#pragma once

#include <memory>
#include <mutex>

#include "runtime/backends/hsa/sequence.h"
#include "runtime/backends/hsa/staging.h"
#include "runtime/hal/hal.h"

namespace ferry::backends::hsa {

class Event final : public hal::Event {
 public:
  bool done() override;
  void wait() override;

 private:
  friend class Queue;

  struct Mark {
    std::shared_ptr<Signal> signal;  // null when nothing was pending
    std::shared_ptr<LaunchLog> log;
    uint64_t launches = 0;
  };

  Mark mark();

  std::mutex mutex_;
  Mark mark_;
};

class Queue final : public hal::Queue {
 public:
  Queue(System& system, const Agent& agent, std::shared_ptr<PacketQueue> packets);

  void copy(void* to, const void* from, size_t bytes, hal::Direction direction) override;
  void scatter(void* device, const void* packed, const hal::Rows& rows) override;
  void fill(void* device, uint8_t value, size_t bytes) override;
  void launch(hal::Kernel& kernel, const hal::LaunchShape& shape,
              std::span<const uint64_t> arguments) override;
  void record(hal::Event& event) override;
  void waitFor(hal::Event& event) override;
  void synchronize() override;
  void timed(const std::function<void()>& enqueue) override { sequence_.timed(enqueue); }
  void takeTimes(std::vector<hal::Interval>& times) override { sequence_.takeTimes(times); }
  void* nativeHandle() override;

 private:
  void upload(Location to, const std::byte* from, size_t bytes);
  void download(std::byte* to, Location from, size_t bytes);
  void copyThroughHost(Location to, Location from, size_t bytes);

  System& system_;
  std::shared_ptr<LaunchLog> log_;
  bool shared_with_program_ = false;
  Staging kernargs_;
  Staging pageable_;
  Sequence sequence_;  // last, so that it finishes before the staging memory goes
};

}  // namespace ferry::backends::hsa
