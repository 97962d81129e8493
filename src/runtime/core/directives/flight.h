// A plan's copies run with the data environment unlocked. To other threads a map is atomic, so
// those that name the same memory wait for them.
#pragma once

#include <span>

#include "runtime/core/devices/device.h"

namespace ferry::runtime {

// Takes the lock and releases it, until land().
class Flight {
 public:
  Flight(LockedData data, const mapping::Plan& plan);
  ~Flight() {
    if (!landed_) land();
  }
  Flight(const Flight&) = delete;
  Flight& operator=(const Flight&) = delete;

  // For a whole region. Once the device has reached the event, others wait only for what `exit`
  // copies back, so regions can share their inputs.
  void copiesInUntil(hal::Event& event, const mapping::Plan& exit);

  LockedData land();

  // Waits until nothing that the clauses name is being copied. True if it had to, and so gave up
  // the lock for a while.
  static bool awaitOthers(LockedData& data, std::span<const mapping::Clause> clauses);

 private:
  bool holdsUp(std::span<const mapping::Clause> clauses) const;

  LockedData data_;
  bool landed_ = false;
  const mapping::Plan& plan_;
  std::atomic<hal::Event*> copied_{nullptr};
  const mapping::Plan* exit_ = nullptr;  // set before copied_
};

}  // namespace ferry::runtime
