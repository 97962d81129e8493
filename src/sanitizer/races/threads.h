// Where each thread of a kernel is in OpenMP's constructs. That, and never timing, says which
// accesses are unordered:
//
//   - those of different team units: teams, or iterations of `distribute`;
//   - those of different thread units (threads, or iterations of a worksharing loop) in one team
//     unit and one phase. A phase ends at each barrier, and where a parallel region begins or ends.
//
// An iteration is a unit of its own, whichever thread happens to run it, unless the kernel asks
// for its team's or thread's number and so may give each its own data.
#pragma once

#include <array>

#include "abi/race_cells.h"
#include "sanitizer/types.h"

namespace ferry::sanitizer {

using abi::check::Label;

// A thread that repeats a step leaves the units below behind, until it takes another.
struct Thread : abi::check::Position {
  static constexpr uint32_t kSerial = 0;  // the thread unit of a team's own code
  static constexpr uint32_t kIteration = abi::check::kIterationUnit;
  static constexpr uint32_t kLost = 1U << 30;  // as a count of suspensions

  uint32_t lane = 0;
  uint32_t team = 0;
  uint32_t team_unit = 0;
  uint32_t thread_unit = kSerial;
  uint32_t phase = 0;
  uint32_t locks = 0;
  uint32_t suspensions = 0;
  // It may have been ordered after others by a lock, within its team, or by atomics, anywhere.
  bool after_lock = false;
  bool after_acquire = false;

  bool inIteration() const { return ((team_unit | thread_unit) & kIteration) != 0; }

  // Only threads.cpp looks at the rest.
  uint32_t own_thread_unit = kSerial;
  uint32_t team_unit_at_fork = 0;
  uint32_t depth = 0;
  uint32_t requested_threads = 0;
  uint64_t asks = 0;
  bool forking = false;
  bool alone = false;
  bool acquired_before_loop = false;
  bool locked_before_loop = false;
  bool in_loop = false;
};

namespace detail {
inline constexpr uint32_t kThreadSlots = 16 << abi::check::kLaneBits;
inline constinit thread_local Thread* thread_slots = nullptr;
}  // namespace detail

inline Thread* knownThread(uint32_t lane) {
  if (!detail::thread_slots) return nullptr;
  Thread& thread = detail::thread_slots[lane % detail::kThreadSlots];
  return thread.lane == lane ? &thread : nullptr;
}

// Lanes share slots. One that finds another's state in its own starts afresh, and is not checked
// for races until its next team or parallel region begins.
Thread& threadAt(uint32_t lane);

// Those of this host thread. They are closed when it takes its first step in a kernel.
std::array<abi::check::Window, abi::check::Window::kCount>& windows();

void takeStep(Thread& thread, abi::check::Step step, uint64_t first, uint64_t second);

}  // namespace ferry::sanitizer
