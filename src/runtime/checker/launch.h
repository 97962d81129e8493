// The kernel that is running. Under the checker one does at a time, so that any thread of any back
// end can tell whose it is. Only a kernel that polls a variable lets others in, which it may be
// waiting for. They then share one record, with the checks that depend on the kernel turned off.
#pragma once

#include <memory>
#include <vector>

#include "runtime/checker/memory/device_data.h"
#include "runtime/events/checker_link.h"

namespace ferry::checker {

class Footprint;

struct Launch {
  const events::Directive* directive = nullptr;  // null between kernels
  uint64_t number = 0;
  int device = 0;
  bool follows_host_pointers = false;
  bool one_team = false;
  bool one_thread = false;
  Address launcher_frame = 0;
  uint64_t label = 0;              // its part of a race label; zero with that check off
  Footprint* footprint = nullptr;  // where its accesses are noted, if a task may race with it

  // The block of an array section whose element 0, outside the section, is at this device address.
  const Block* blockWithBase(Address base) const;
  bool isImplicitScalar(std::string_view name) const;
};

namespace detail {
inline constinit Launch launch;
inline constinit const events::CheckedRuntime* runtime = nullptr;
}  // namespace detail

inline Launch& currentLaunch() { return detail::launch; }

// Waits for its turn, and gives the launch its number and label.
void beginLaunch(const Launch& launch);
// Calls `whenIdle`, before any other kernel begins, if that leaves none running.
void endLaunch(const events::Directive& directive, void (*whenIdle)());
// For a forked child, in which the kernels of other threads never end.
void forgetLaunches();
void noteAtomicAccess(const Access& access);

inline const events::CheckedRuntime& runtime() { return *detail::runtime; }

inline bool followsHostPointers(int device) { return runtime().followsHostPointers(device); }

}  // namespace ferry::checker
