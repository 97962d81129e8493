#include "runtime/backends/cuda/queue.h"

#include <algorithm>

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

// The GPU's clock gives the length. The interval is placed to end when the wait does.
hal::Interval Queue::timed(const std::function<void()>& enqueue) {
  if (!after_) {
    before_.emplace(context_, kEventDefault);
    after_.emplace(context_, kEventDefault);
  }
  Current current(context_);
  uint64_t earliest = monotonicNanoseconds();
  record(*before_);
  enqueue();
  record(*after_);
  after_->wait();
  uint64_t end = monotonicNanoseconds();
  float milliseconds = 0;
  context_.check(api_.eventElapsedTime(&milliseconds, before_->event_, after_->event_),
                 "read the GPU's clock");
  return {end - std::min(static_cast<uint64_t>(milliseconds * 1e6), end - earliest), end};
}

}  // namespace ferry::backends::cuda
