// What each address in the process is, as far as simulated GPUs are concerned. All of them share
// this record; an address that it lacks is ordinary host memory.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>
#include "support/fork_gate.h"

namespace ferry::backends::sim {

class MemoryView;

struct Region {
  enum class Kind {
    Device,   // `owner`'s allocation or image
    Pinned,   // host memory that every device reaches in place
    Managed,  // pages that move to whoever touches them
    Freed,
    Padding,  // after an allocation
    Team,     // some team's shared memory and stacks
  };

  uintptr_t begin;
  uintptr_t end;
  Kind kind;
  const MemoryView* owner = nullptr;

  static Region of(const void* start, size_t bytes, Kind kind, const MemoryView* owner = nullptr) {
    auto begin = reinterpret_cast<uintptr_t>(start);
    return {begin, begin + bytes, kind, owner};
  }
};

class AddressSpace {
 public:
  // Holds the lock for as long as it lives.
  struct Locked {
    std::unique_lock<ForkSafe<>> lock;
    AddressSpace* space;
    AddressSpace* operator->() const { return space; }
  };
  static Locked get();

  // Both cut the range out of whatever regions it overlaps.
  void assign(const Region& region);
  void erase(uintptr_t begin, uintptr_t end);

  // Pins of host memory may overlap each other.
  void pin(const Region& region);
  void unpin(const Region& region);

  std::optional<Region> find(uintptr_t address) const;

  // An attached view is told to forget each range that changes.
  void attach(MemoryView& view);
  void detach(MemoryView& view);

 private:
  std::map<uintptr_t, Region> regions_;  // by their end
  std::vector<Region> pins_;
  std::vector<MemoryView*> views_;
};

}  // namespace ferry::backends::sim
