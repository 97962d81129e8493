// Where each thread of a kernel is in OpenMP's constructs. That, and never timing, says which
// accesses are unordered:
//
//   - those of different team units: teams, or iterations of `distribute`;
//   - those of different thread units (threads, or iterations of a worksharing loop) in one team
//     unit and one phase. A phase ends at each barrier, and where a parallel region begins or ends.
//
// An iteration is a unit of its own, whichever thread happens to run it, unless the kernel asks
// for its team's or thread's number and so may give each its own data.
//
// A task or a nested region is part of the unit that started it. strands.h orders what happens
// inside a unit, and locks.h says what locks order across them.
#pragma once

#include <array>

#include <optional>
#include "abi/race_cells.h"
#include "runtime/checker/races/locks.h"
#include "runtime/checker/races/strands.h"
#include "runtime/checker/types.h"

namespace ferry::checker {

using abi::check::Label;

// A thread that repeats a step leaves the units below behind, until it takes another.
struct Thread : abi::check::Position {
  static constexpr uint32_t kSerial = 0;  // the thread unit of a team's own code
  static constexpr uint32_t kIteration = abi::check::kIterationUnit;
  static constexpr uint32_t kLost = 1U << 30;  // as a count of suspensions

  // What its accesses are recorded as; zero while they are not checked. Position::label is the same
  // as long as a label says all there is to say.
  Label identity = 0;
  uint32_t lane = 0;
  uint32_t team = 0;
  uint32_t team_unit = 0;
  uint32_t thread_unit = kSerial;
  uint32_t phase = 0;
  uint32_t held_locks = 0;
  uint32_t suspensions = 0;
  uint32_t loop = 0;  // the worksharing loop that it is in
  locks::Horizon horizon;
  bool after_acquire = false;  // atomics may have ordered it after anything
  // Null until its unit starts a task or a nested region.
  strands::Node* node = nullptr;
  uint32_t nested_iteration = 0;

  bool inIteration() const { return ((team_unit | thread_unit) & kIteration) != 0; }
  // The kernel itself keeps only Position::label up to date.
  Label currentLabel() const { return label != 0 ? label : identity; }
  strands::Strand strand() const { return {node, node ? node->step : 0, nested_iteration}; }

  // Only threads.cpp and nesting.cpp look at the rest.
  void become(const Thread& other);

  uint32_t own_thread_unit = kSerial;
  uint32_t team_unit_at_fork = 0;
  uint32_t depth = 0;
  uint32_t requested_threads = 0;
  uint32_t releases = 0;
  uint32_t own_releases = 0;  // with those of its iterations
  uint64_t asks = 0;
  bool forking = false;
  bool alone = false;
  bool in_loop = false;
  bool after_loop = false;  // in this phase
  bool acquired_before_loop = false;
  locks::Horizon horizon_before_loop;
  strands::Node* loop_node = nullptr;  // the one that it goes back to after an iteration

  Thread* interrupted = nullptr;  // owned; what it was before the task or nested region
  std::optional<uint32_t> forked_as;
  bool in_final_task = false;
  bool whole_chunks = false;
  bool has_spawned = false;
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

}  // namespace ferry::checker
