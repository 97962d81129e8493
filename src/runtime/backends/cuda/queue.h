#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "runtime/backends/cuda/context.h"
#include "runtime/backends/cuda/staging.h"
#include "runtime/hal/hal.h"

namespace ferry::backends::cuda {

class Event final : public hal::Event {
 public:
  Event(Context& context, unsigned flags);
  ~Event() override;

  bool done() override;
  void wait() override;

 private:
  friend class Queue;

  // The launches that came before the event.
  struct Mark {
    std::shared_ptr<LaunchLog> log;
    uint64_t launches = 0;
  };

  Mark mark();

  Context& context_;
  EventHandle event_ = nullptr;
  std::mutex mutex_;
  Mark mark_;
};

// A stream that does not wait for the program's own work on CUDA's default stream.
class Queue final : public hal::Queue {
 public:
  Queue(Context& context, Staging& staging);
  ~Queue() override;

  void copy(void* to, const void* from, size_t bytes, hal::Direction direction) override;
  void scatter(void* device, const void* packed, const hal::Rows& rows) override;
  void fill(void* device, uint8_t value, size_t bytes) override;
  void launch(hal::Kernel& kernel, const hal::LaunchShape& shape,
              std::span<const uint64_t> arguments) override;
  void record(hal::Event& event) override;
  void waitFor(hal::Event& event) override;
  void synchronize() override;
  void timed(const std::function<void()>& enqueue) override;
  void takeTimes(std::vector<hal::Interval>& times) override;
  void* nativeHandle() override { return stream_; }

 private:
  uint64_t nanosecondsBetween(const Event& earlier, const Event& later);

  Context& context_;
  const Api& api_;
  Staging& staging_;
  std::shared_ptr<LaunchLog> log_;
  StreamHandle stream_ = nullptr;
  std::deque<Event> stamps_;  // two for each timed(), before and after
  size_t stamps_used_ = 0;
  uint64_t first_stamp_sent_ = 0;  // on the host's clock
};

}  // namespace ferry::backends::cuda
