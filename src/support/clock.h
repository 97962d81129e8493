#pragma once

#include <cstdint>
#include <ctime>

namespace ferry {

inline uint64_t nanosecondsOf(clockid_t clock) {
  timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec;
}

// The clock of every time in events and profiles.
inline uint64_t monotonicNanoseconds() { return nanosecondsOf(CLOCK_MONOTONIC); }

}  // namespace ferry
