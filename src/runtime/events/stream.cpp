#include "runtime/events/stream.h"

#include <algorithm>
#include <mutex>

#include "support/error.h"

namespace ferry::events {

void subscribe(Listener& listener) {
  static constinit std::mutex mutex;
  std::scoped_lock lock(mutex);
  size_t count = detail::listener_count.load(std::memory_order_relaxed);
  if (count == detail::listeners.size()) internalError("too many event listeners");
  detail::listeners[count] = &listener;
  detail::listener_count.store(count + 1, std::memory_order_release);
}

bool anyWantsSteps(int device) {
  return std::any_of(detail::listeners.begin(), detail::listeners.begin() + detail::listener_count,
                     [&](Listener* listener) { return listener->wantsSteps(device); });
}

}  // namespace ferry::events
