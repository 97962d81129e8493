#pragma once

#include <atomic>
#include <cstdint>

namespace ferry::listeners {

// From 0, in the order in which threads first ask.
inline uint32_t threadNumber() {
  static constinit std::atomic<uint32_t> count = 0;
  thread_local const uint32_t number = count++;
  return number;
}

}  // namespace ferry::listeners
