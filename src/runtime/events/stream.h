// Who listens, and how the runtime reaches them.
#pragma once

#include <array>
#include <atomic>

#include "runtime/events/events.h"

namespace ferry::events {

namespace detail {
inline constinit std::array<Listener*, 8> listeners{};
inline constinit std::atomic<size_t> listener_count{0};
}  // namespace detail

// The listener lives to the end of the process. One that joins late misses what went before, and
// may see the end of a directive whose beginning it did not.
void subscribe(Listener& listener);

inline bool listening() { return detail::listener_count.load(std::memory_order_relaxed) != 0; }

bool anyWantsSteps(int device);

template <typename... Parameters, typename... Arguments>
void emit(void (Listener::*event)(Parameters...), Arguments&&... arguments) {
  size_t count = detail::listener_count.load(std::memory_order_acquire);
  for (size_t i = 0; i < count; i++) (detail::listeners[i]->*event)(arguments...);
}

}  // namespace ferry::events
