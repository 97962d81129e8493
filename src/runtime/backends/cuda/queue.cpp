#include "runtime/backends/cuda/queue.h"

#include <algorithm>
#include <utility>

#include "runtime/backends/cuda/module.h"
#include "support/clock.h"

namespace ferry::backends::cuda {
namespace {

void* key(LaunchParameter parameter) { return reinterpret_cast<void*>(parameter); }

}  // namespace

Event::Event(Context& context, unsigned flags) : context_(context) {
  Current current(context);
  context.check(context.api.eventCreate(&event_, flags), "create an event");
}

Event::~Event() {
  giveBackQuietly(context_, [&] { context_.api.eventDestroy(event_); });
}

Event::Mark Event::mark() {
  std::scoped_lock lock(mutex_);
  return mark_;
}

bool Event::done() {
  Current current(context_);
  Mark reached = mark();
  Result result = context_.api.eventQuery(event_);
  if (result == Result::NotReady) return false;
  context_.checkUnlessExiting(result, "query an event");
  if (reached.log) reached.log->finished(reached.launches);
  return true;
}

void Event::wait() {
  Current current(context_);
  Mark reached = mark();
  context_.checkUnlessExiting(context_.api.eventSynchronize(event_), "wait for an event");
  if (reached.log) reached.log->finished(reached.launches);
}

Queue::Queue(Context& context, Staging& staging)
    : context_(context), api_(context.api), staging_(staging), log_(context.launches.open()) {
  Current current(context);
  context.check(api_.streamCreate(&stream_, kStreamNonBlocking), "create a stream");
}

Queue::~Queue() {
  giveBackQuietly(context_, [&] {
    api_.streamSynchronize(stream_);
    api_.streamDestroy(stream_);
  });
}

// The driver tells the kinds of memory apart by address.
void Queue::copy(void* to, const void* from, size_t bytes, hal::Direction direction) {
  if (bytes == 0) return;
  Current current(context_);
  if (staging_.tryCopy({static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes,
                        direction, stream_}))
    return;
  if (direction == hal::Direction::DeviceToDevice) {
    context_.reachOwnerOf(to);
    context_.reachOwnerOf(from);
  }
  context_.check(api_.memcpyAsync(devicePointer(to), devicePointer(from), bytes, stream_),
                 "copy memory");
}

void Queue::scatter(void* device, const void* packed, const hal::Rows& rows) {
  if (rows.pitch > Copy2D::kMaxPitch) return hal::Queue::scatter(device, packed, rows);
  Current current(context_);
  Copy2D copy{.from = {.address = devicePointer(packed), .pitch = rows.bytes},
              .to = {.address = devicePointer(device), .pitch = rows.pitch},
              .row_bytes = rows.bytes,
              .rows = rows.count};
  context_.check(api_.memcpy2DAsync(&copy, stream_), "copy memory");
}

void Queue::fill(void* device, uint8_t value, size_t bytes) {
  if (bytes == 0) return;
  Current current(context_);
  context_.check(api_.memsetD8Async(devicePointer(device), value, bytes, stream_), "fill memory");
}

// The words are already laid out as the kernel's parameter block, so they go as one buffer.
void Queue::launch(hal::Kernel& kernel, const hal::LaunchShape& shape,
                   std::span<const uint64_t> arguments) {
  auto& loaded = static_cast<Kernel&>(kernel);
  loaded.checkLaunch(shape, arguments);
  Current current(context_);
  loaded.allowDynamicShared(shape.dynamic_shared_bytes);
  size_t bytes = arguments.size_bytes();
  void* block[] = {key(LaunchParameter::BufferPointer), const_cast<uint64_t*>(arguments.data()),
                   key(LaunchParameter::BufferSize), &bytes, key(LaunchParameter::End)};
  log_->launched(loaded.info());
  context_.check(api_.launchKernel(loaded.function(), shape.teams, 1, 1, shape.threads, 1, 1,
                                   shape.dynamic_shared_bytes, stream_, nullptr, block),
                 "launch a kernel");
}

void Queue::record(hal::Event& event) {
  auto& ours = static_cast<Event&>(event);
  Current current(context_);
  context_.checkUnlessExiting(api_.eventRecord(ours.event_, stream_), "record an event");
  std::scoped_lock lock(ours.mutex_);
  ours.mark_ = {log_, log_->count()};
}

void Queue::waitFor(hal::Event& event) {
  Current current(context_);
  context_.checkUnlessExiting(api_.streamWaitEvent(stream_, static_cast<Event&>(event).event_, 0),
                              "make a stream wait");
}

void Queue::synchronize() {
  Current current(context_);
  context_.checkUnlessExiting(api_.streamSynchronize(stream_), "wait for a stream");
  log_->finished(log_->count());
}

void Queue::timed(const std::function<void()>& enqueue) {
  while (stamps_.size() < stamps_used_ + 2) stamps_.emplace_back(context_, kEventDefault);
  Current current(context_);
  if (stamps_used_ == 0) first_stamp_sent_ = monotonicNanoseconds();
  record(stamps_[stamps_used_]);
  enqueue();
  record(stamps_[stamps_used_ + 1]);
  stamps_used_ += 2;
}

// CUDA tells only the time between two events. So the work since the last wait is placed to end
// now, as this wait has; the two clocks then have no time to drift apart.
void Queue::takeTimes(std::vector<hal::Interval>& times) {
  uint64_t now = monotonicNanoseconds();
  size_t used = std::exchange(stamps_used_, 0), first = times.size();
  if (used == 0) return;
  Current current(context_);
  // From each event to the next, since a float has too few digits for a long span.
  uint64_t elapsed = 0;
  for (size_t before = 0; before < used; before += 2) {
    if (before != 0) elapsed += nanosecondsBetween(stamps_[before - 1], stamps_[before]);
    uint64_t start = elapsed;
    elapsed += nanosecondsBetween(stamps_[before], stamps_[before + 1]);
    times.push_back({start, elapsed});
  }
  uint64_t origin = now - std::min(elapsed, now - first_stamp_sent_);
  for (hal::Interval& time : std::span(times).subspan(first))
    time = {origin + time.start, origin + time.end};
}

uint64_t Queue::nanosecondsBetween(const Event& earlier, const Event& later) {
  float milliseconds = 0;
  context_.checkUnlessExiting(api_.eventElapsedTime(&milliseconds, earlier.event_, later.event_),
                              "read the GPU's clock");
  return static_cast<uint64_t>(std::max(milliseconds, 0.0F) * 1e6);
}

}  // namespace ferry::backends::cuda
