#pragma once

#include <chrono>
#include <cstdint>

namespace ferry::backends {

// CLOCK_MONOTONIC, the clock of hal::Interval.
inline uint64_t hostNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace ferry::backends
