#pragma once

#include <cstddef>
#include <cstdint>

#include <atomic>
#include "abi/checker.h"
#include "runtime/events/events.h"
#include "support/error.h"
#include "support/fork_gate.h"

namespace ferry::checker {

using Address = uintptr_t;
using abi::check::Site;

inline Address addressOf(const void* pointer) { return reinterpret_cast<Address>(pointer); }

struct Range {
  Address begin = 0;
  size_t bytes = 0;

  Address end() const { return begin + bytes; }
  bool contains(Address address) const { return address - begin < bytes; }
  Range within(Range other) const {
    Address first = std::max(begin, other.begin), last = std::min(end(), other.end());
    return {first, last > first ? last - first : 0};
  }
};

struct Access {
  Range range;
  const Site* site;
};

inline SourceLocation locationOf(const Site& site) { return {site.file, site.line, site.column}; }

inline SourceLocation locationOf(events::Place place) {
  return {std::string(place.file()), place.line(), place.column()};
}

inline void raiseTo(std::atomic<uint64_t>& highest, uint64_t value) {
  for (uint64_t known = highest; known < value;)
    if (highest.compare_exchange_weak(known, value)) return;
}

// State that lives as long as the process: other threads and exit handlers use it to the end.
template <typename T>
T& lasting() {
  static T& instance = *new T;
  return instance;
}

}  // namespace ferry::checker
