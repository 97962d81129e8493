// Streams and events.
#include <algorithm>
#include <utility>

#include "doubles/cuda/driver.h"
#include "support/clock.h"

namespace ferry::backends::cuda {

using doubles::require;
namespace timeline = doubles::timeline;

struct OpaqueEvent {
  bool timed = true;
  // When its latest recording was reached: 0 until then, and null if there has been none.
  std::shared_ptr<uint64_t> reached;
};

namespace {

template <typename Object>
Result destroy(const char* function, Object* object) {
  return givingBack(function, [&](OpaqueContext& context) {
    require(context.objects.erase(object) == 1, "{} of what this context lacks", function);
    delete object;
  });
}

}  // namespace

void enqueue(OpaqueContext& context, StreamHandle stream, std::function<void()> work) {
  require(stream != nullptr, "work on the default stream, which waits for the program's own");
  timeline::push(stream->lane, {[&context, work = std::move(work)] {
                   if (context.fault == Result::Success) work();
                 }});
}

Result cuStreamCreate(StreamHandle* stream, unsigned flags) {
  return inContext(__func__, nullptr, [&](OpaqueContext& context) {
    require(flags <= kStreamNonBlocking, "unknown stream flags");
    *stream = new OpaqueStream;
    context.objects.insert(*stream);
    context.lanes.push_back((*stream)->lane);
    return Result::Success;
  });
}

Result cuStreamDestroy_v2(StreamHandle stream) { return destroy(__func__, stream); }

Result cuStreamSynchronize(StreamHandle stream) {
  return inContext(__func__, stream, [&](OpaqueContext& context) {
    timeline::runUntil([lane = stream->lane] { return lane->empty(); });
    return context.fault;
  });
}

Result cuStreamWaitEvent(StreamHandle stream, EventHandle event, unsigned flags) {
  return inContext(__func__, stream, [&](OpaqueContext& /*context*/) {
    require(flags == 0, "unknown flags for a wait");
    require(std::ranges::any_of(driver().contexts,
                                [&](const auto& owner) { return owner->objects.contains(event); }),
            "a wait for an event that is gone");
    if (event->reached)
      timeline::push(stream->lane, {[] {}, [reached = event->reached] { return *reached != 0; }});
    return Result::Success;
  });
}

Result cuEventCreate(EventHandle* event, unsigned flags) {
  return inContext(__func__, nullptr, [&](OpaqueContext& context) {
    *event = new OpaqueEvent{.timed = !(flags & kEventDisableTiming)};
    context.objects.insert(*event);
    return Result::Success;
  });
}

Result cuEventDestroy_v2(EventHandle event) { return destroy(__func__, event); }

Result cuEventRecord(EventHandle event, StreamHandle stream) {
  return inContext(__func__, stream, [&](OpaqueContext& context) {
    require(context.objects.contains(event), "an event is recorded in another context's stream");
    event->reached = std::make_shared<uint64_t>(0);
    timeline::push(stream->lane,
                   {[reached = event->reached] { *reached = monotonicNanoseconds(); }});
    return Result::Success;
  });
}

Result cuEventQuery(EventHandle event) {
  return inContext(__func__, event, [&](OpaqueContext& /*context*/) {
    if (!event->reached || *event->reached != 0) return Result::Success;
    timeline::nudge();
    return Result::NotReady;
  });
}

Result cuEventSynchronize(EventHandle event) {
  return inContext(__func__, event, [&](OpaqueContext& context) {
    timeline::runUntil([reached = event->reached] { return !reached || *reached != 0; });
    return context.fault;
  });
}

Result cuEventElapsedTime(float* milliseconds, EventHandle start, EventHandle end) {
  return inContext(__func__, start, [&](OpaqueContext& /*context*/) {
    for (EventHandle event : {start, end})
      require(event->timed && event->reached && *event->reached != 0, "an event has no time");
    *milliseconds = static_cast<float>(*end->reached - *start->reached) / 1e6F;
    return Result::Success;
  });
}

}  // namespace ferry::backends::cuda
