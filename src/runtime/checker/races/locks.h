// What locks order. A clock ticks whenever a thread releases one. A thread cannot have learnt of an
// access that came later than the last release of every lock that it has taken, nor of one whose
// unit never released a lock that leads to those.
#pragma once

#include "abi/race_cells.h"
#include "runtime/checker/types.h"

namespace ferry::checker::locks {

using abi::check::Label;

// The time of an access: that of the next tick.
uint64_t now();
void beginKernel();
bool isOfThisKernel(uint64_t time);

// A bound on what a thread may have learnt through locks.
struct Horizon {
  uint64_t time = 0;
  uint64_t locks = 0;  // hashed to a bit each

  bool empty() const { return time == 0; }
  void widen(Horizon other) {
    time = std::max(time, other.time);
    locks |= other.locks;
  }
};

// A lock at address 0 stands for any.
Horizon acquire(uint32_t team, Address lock);
// Returns the time, and that one lock.
Horizon release(uint32_t team, Address lock, Horizon of_thread);

// Most accesses have no time, but a label counts its unit's releases, up to this many.
inline constexpr uint32_t kMostReleases = 3;
inline Label countInLabel(uint32_t releases) {
  return Label{std::min(releases, kMostReleases)} << abi::check::label::kReleasesShift;
}
// The unit whose accesses had this label has released a lock.
void noteRelease(Label unit, Horizon release);
// Stands for all the iterations of its team unit and phase, which any thread may have run.
inline Label anyIteration(Label unit) {
  return (unit | abi::check::label::kThreadUnit) & ~abi::check::label::kReleases;
}

bool mayBeWithin(Label access, Horizon horizon);
bool mayBeWithin(Label access, uint64_t time, Horizon horizon);

}  // namespace ferry::checker::locks
