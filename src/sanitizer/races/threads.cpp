#include "sanitizer/races/threads.h"

#include <array>
#include <utility>

#include "sanitizer/launch.h"
#include "sanitizer/memory/shadow.h"
#include "sanitizer/races/cells.h"

namespace ferry::sanitizer {
namespace {

using abi::check::Step;
using namespace abi::check::label;

constexpr Label kInTeamUnit = Label{1} << kTeamUnitShift;
constexpr Label kInThreadUnit = Label{1} << kThreadUnitShift;

struct Windows {
  std::array<abi::check::Window, abi::check::Window::kCount> open{};
  uint64_t launch = 0;
};

Windows& windowsOfThread() {
  static constinit thread_local Windows* own = nullptr;
  if (!own) own = static_cast<Windows*>(shadow::reserve(sizeof(Windows)));
  return *own;
}

Thread freshThread(uint32_t lane) {
  Thread thread;
  thread.lane = lane;
  return thread;
}

uint32_t iterationUnit(uint64_t iteration) {
  return static_cast<uint32_t>(iteration) | Thread::kIteration;
}

// What the thread that forks hands to workers, and they to it. Few teams run at once.
struct alignas(64) TeamSlot {
  Thread at_fork;
  uint32_t last_phase = 0;
};

TeamSlot& slotOf(uint32_t team) {
  static constinit std::array<TeamSlot, 4096> slots{};
  return slots[team % slots.size()];
}

// What an iteration acquires does not order the next, which another thread might have run.
void beginIteration(Thread& thread) {
  if (!std::exchange(thread.in_loop, true)) {
    thread.acquired_before_loop = thread.after_acquire;
    thread.locked_before_loop = thread.after_lock;
  }
  thread.after_acquire = thread.acquired_before_loop;
  thread.after_lock = thread.locked_before_loop;
}

void teamIteration(Thread& thread, uint64_t iteration) {
  if (thread.depth > 0 || currentLaunch().one_team || (thread.asks & abi::check::kAsksForTeam))
    return;
  thread.team_unit = iterationUnit(iteration);
  thread.iteration_factor = kInTeamUnit;
}

void threadIteration(Thread& thread, uint64_t iteration, bool combined) {
  if (thread.depth != 1 || (thread.asks & abi::check::kAsksForThread)) {
    if (thread.depth == 1 && combined) thread.team_unit = thread.team;
    return;
  }
  beginIteration(thread);
  if (!thread.alone) {
    thread.thread_unit = iterationUnit(iteration);
    thread.iteration_factor |= kInThreadUnit;
  }
  if (combined && !currentLaunch().one_team && thread.asks == 0) {
    thread.team_unit = iterationUnit(iteration);
    thread.iteration_factor |= kInTeamUnit;
  }
}

void fork(Thread& thread) {
  thread.forking = true;
  if (thread.depth > 0 || thread.suspensions >= Thread::kLost / 2) return;
  thread.phase++;
  thread.alone = thread.requested_threads == 1 || currentLaunch().one_thread;
  thread.team_unit_at_fork = thread.team_unit;
  thread.in_loop = thread.after_lock = false;
  slotOf(thread.team) = {thread, thread.phase};
}

void join(Thread& thread) {
  thread.forking = false;
  if (thread.depth > 0) return;
  thread.requested_threads = 0;
  thread.phase = std::max(thread.phase, slotOf(thread.team).last_phase) + 1;
}

void beginThread(Thread& thread, uint32_t team, uint32_t number, uint32_t level) {
  if (!std::exchange(thread.forking, false)) {
    uint32_t lane = thread.lane;
    thread = slotOf(team).at_fork;
    thread.lane = lane;
    thread.forking = false;
    // The workers of a nested region are not followed.
    if (level > 1 || thread.team != team) thread.suspensions = Thread::kLost;
  }
  if (++thread.depth == 1) thread.thread_unit = thread.own_thread_unit = number + 1;
}

void endThread(Thread& thread) {
  if (--thread.depth > 0) return;
  if (thread.own_thread_unit == 1) slotOf(thread.team).last_phase = thread.phase;
  thread.thread_unit = thread.own_thread_unit = Thread::kSerial;
  thread.team_unit = thread.team_unit_at_fork;
}

void markVariable(Range range, uint8_t state) {
  shadow::fill(range, state);
  if (state != shadow::kUntracked) forgetAccesses(range);
}

void applyStep(Thread& thread, Step step, uint64_t first, uint64_t second) {
  switch (step) {
    case Step::TeamBegins:
      thread = freshThread(thread.lane);
      thread.team = thread.team_unit = first;
      thread.asks = second;
      return;
    case Step::TeamIteration: return teamIteration(thread, first);
    case Step::ThreadIteration: return threadIteration(thread, first, false);
    case Step::CombinedIteration: return threadIteration(thread, first, true);
    case Step::TeamLoopEnds:
      if (thread.depth == 0) thread.team_unit = thread.team;
      return;
    case Step::ThreadLoopEnds:
      if (thread.depth != 1) return;
      thread.in_loop = false;
      thread.thread_unit = thread.own_thread_unit;
      thread.team_unit = thread.team_unit_at_fork;
      return;
    case Step::LimitThreads: thread.requested_threads = first; return;
    case Step::Fork: return fork(thread);
    case Step::Join: return join(thread);
    case Step::ThreadBegins:
      return beginThread(thread, first, static_cast<uint32_t>(second), second >> 32);
    case Step::ThreadEnds: return endThread(thread);
    case Step::Barrier:
      if (thread.depth == 1) thread.phase++, thread.after_lock = false;
      return;
    case Step::Lock: thread.locks++; return;
    case Step::Unlock: thread.locks -= thread.locks > 0, thread.after_lock = true; return;
    case Step::Acquire: thread.after_acquire = true; return;
    case Step::Suspend: thread.suspensions++; return;
    case Step::Resume: thread.suspensions--; return;
    case Step::TeamVariable: return markVariable({first, second}, shadow::kTeamVariable);
    case Step::KernelVariable: return markVariable({first, second}, shadow::kKernelVariable);
    case Step::VariableEnds: return markVariable({first, second}, shadow::kUntracked);
  }
}

Label labelOf(const Thread& thread) {
  if (thread.suspensions != 0) return 0;
  return currentLaunch().label | std::min(Label{thread.phase} << kPhaseShift, kPhase) |
         hashed(thread.team_unit) << kTeamUnitShift |
         hashed(thread.thread_unit) << kThreadUnitShift | (thread.locks > 0 ? kLocked : 0);
}

}  // namespace

Thread& threadAt(uint32_t lane) {
  if (Thread* known = knownThread(lane)) return *known;
  if (!detail::thread_slots)
    detail::thread_slots =
        static_cast<Thread*>(shadow::reserve(detail::kThreadSlots * sizeof(Thread)));
  Thread& thread = detail::thread_slots[lane % detail::kThreadSlots] = freshThread(lane);
  thread.suspensions = Thread::kLost;
  return thread;
}

std::array<abi::check::Window, abi::check::Window::kCount>& windows() {
  return windowsOfThread().open;
}

void takeStep(Thread& thread, Step step, uint64_t first, uint64_t second) {
  if (Windows& own = windowsOfThread(); own.launch != currentLaunch().number)
    own = {.launch = currentLaunch().number};
  if (isIteration(thread.repeats) && thread.repeats != step)
    applyStep(thread, thread.repeats, thread.iteration, 0);
  thread.repeats = Step::TeamBegins;
  thread.iteration_factor = 0;
  applyStep(thread, step, first, second);
  thread.label = labelOf(thread);
  if (!isIteration(step) || thread.label == 0) return;
  thread.repeats = step;
  thread.iteration = first;
  thread.without_iteration =
      thread.label & ~((kTeamUnit >> kTeamUnitShift) * thread.iteration_factor);
}

}  // namespace ferry::sanitizer
