#include "runtime/checker/races/threads.h"

#include <array>
#include <utility>

#include "runtime/checker/launch.h"
#include "runtime/checker/memory/shadow.h"
#include "runtime/checker/races/cells.h"
#include "runtime/checker/races/locks.h"
#include "runtime/checker/races/nesting.h"

namespace ferry::checker {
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
    thread.horizon_before_loop = thread.horizon;
    thread.loop_node = thread.node;
  }
  thread.after_acquire = thread.acquired_before_loop;
  thread.horizon = thread.horizon_before_loop;
  thread.releases = 0;
  thread.node = nullptr;
}

void teamIteration(Thread& thread, uint64_t iteration) {
  if (thread.depth > 0 || currentLaunch().one_team || (thread.asks & abi::check::kAsksForTeam))
    return;
  thread.team_unit = iterationUnit(iteration);
  thread.iteration_factor = kInTeamUnit;
}

void threadIteration(Thread& thread, uint64_t iteration, bool combined) {
  bool asks = thread.asks & abi::check::kAsksForThread;
  if (thread.depth > 1 && !asks && !thread.alone) nesting::beginIteration(thread, iteration);
  if (thread.depth != 1 || asks) {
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

void endThreadLoop(Thread& thread) {
  thread.loop = 0;
  if (thread.depth > 1) nesting::endLoop(thread);
  if (thread.depth != 1) return;
  if (std::exchange(thread.in_loop, false)) thread.node = thread.loop_node;
  thread.after_loop = true;
  thread.thread_unit = thread.own_thread_unit;
  thread.team_unit = thread.team_unit_at_fork;
  thread.releases = thread.own_releases;
}

// Everything before it is ordered with everything after, in the team.
void beginPhase(Thread& thread, uint32_t phase) {
  thread.phase = phase;
  thread.horizon = {};
  thread.after_loop = false;
  thread.releases = thread.own_releases = 0;
  thread.node = thread.loop_node = nullptr;
}

std::optional<uint32_t> numberIfGiven(uint64_t number_plus_one) {
  return number_plus_one == 0 ? std::nullopt : std::optional<uint32_t>(number_plus_one - 1);
}

void fork(Thread& thread, std::optional<uint32_t> number) {
  if (thread.depth > 0) return nesting::fork(thread, number);
  thread.forking = true;
  if (thread.suspensions >= Thread::kLost / 2) return;
  beginPhase(thread, thread.phase + 1);
  thread.alone = thread.requested_threads == 1 || currentLaunch().one_thread;
  thread.team_unit_at_fork = thread.team_unit;
  thread.in_loop = false;
  slotOf(thread.team) = {thread, thread.phase};
}

void join(Thread& thread) {
  if (thread.depth > 0) return nesting::join(thread);
  thread.forking = false;
  thread.requested_threads = 0;
  beginPhase(thread, std::max(thread.phase, slotOf(thread.team).last_phase) + 1);
}

void beginThread(Thread& thread, uint64_t team_and_forker, uint32_t number, uint32_t level) {
  auto team = static_cast<uint32_t>(team_and_forker);
  bool forked = std::exchange(thread.forking, false);
  // The workers of a third level are not followed.
  if (forked ? thread.depth > 0 : level > 1)
    return nesting::beginMember(thread, forked, team,
                                numberIfGiven(level == 2 ? team_and_forker >> 32 : 0));
  if (!forked) {
    thread.become(slotOf(team).at_fork);
    if (thread.team != team) thread.suspensions = Thread::kLost;
  }
  thread.depth = 1;
  thread.thread_unit = thread.own_thread_unit = number + 1;
}

void endThread(Thread& thread) {
  if (thread.depth > 1) return nesting::endMember(thread);
  thread.depth = 0;
  if (thread.own_thread_unit == 1) slotOf(thread.team).last_phase = thread.phase;
  thread.thread_unit = thread.own_thread_unit = Thread::kSerial;
  thread.team_unit = thread.team_unit_at_fork;
  thread.node = nullptr;
}

Label unitLabel(const Thread& thread, uint32_t team_unit, uint32_t thread_unit) {
  return currentLaunch().label | std::min(Label{thread.phase} << kPhaseShift, kPhase) |
         hashed(team_unit) << kTeamUnitShift | hashed(thread_unit) << kThreadUnitShift;
}

void lock(Thread& thread, Address address) {
  thread.held_locks++;
  thread.horizon.widen(locks::acquire(thread.team, address));
  if (!thread.node) return;
  raiseTo(thread.node->root->horizon_time, thread.horizon.time);
  thread.node->root->horizon_locks |= thread.horizon.locks;
}

// This hands on the accesses of its iteration, its own, and those of the loops that it has left.
void unlock(Thread& thread, Address address) {
  thread.held_locks -= thread.held_locks > 0;
  locks::Horizon release = locks::release(thread.team, address, thread.horizon);
  auto note = [&](Label unit, uint32_t& releases) {
    locks::noteRelease(unit | locks::countInLabel(releases++), release);
    // The tasks of a unit do not share one count.
    for (uint32_t count = 0; thread.node && count <= locks::kMostReleases; count++)
      locks::noteRelease(unit | locks::countInLabel(count), release);
  };
  note(unitLabel(thread, thread.team_unit, thread.thread_unit), thread.releases);
  Label own = unitLabel(thread, thread.team_unit_at_fork, thread.own_thread_unit);
  note(own, thread.own_releases);
  if (thread.after_loop) locks::noteRelease(locks::anyIteration(own), release);
}

void acquire(Thread& thread) {
  thread.after_acquire = true;
  if (thread.node) thread.node->root->after_acquire = true;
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
    case Step::ThreadIteration:
    case Step::CombinedIteration:
      if (thread.loop == 0) thread.loop = std::max<uint32_t>(second, 1);
      return threadIteration(thread, first, step == Step::CombinedIteration);
    case Step::TeamLoopEnds:
      if (thread.depth == 0) thread.team_unit = thread.team;
      return;
    case Step::ThreadLoopEnds: return endThreadLoop(thread);
    case Step::LimitThreads: thread.requested_threads = first; return;
    case Step::Fork: return fork(thread, numberIfGiven(first));
    case Step::Join: return join(thread);
    case Step::ThreadBegins:
      return beginThread(thread, first, static_cast<uint32_t>(second), second >> 32);
    case Step::ThreadEnds: return endThread(thread);
    case Step::Barrier:
      if (thread.depth == 1) beginPhase(thread, thread.phase + 1);
      if (thread.depth > 1) nesting::barrier(thread);
      return;
    case Step::Lock: return lock(thread, first);
    case Step::Unlock: return unlock(thread, first);
    case Step::Acquire: return acquire(thread);
    case Step::Suspend: thread.suspensions++; return;
    case Step::Resume: thread.suspensions--; return;
    case Step::TeamVariable:
      nesting::addVariable(thread, {first, second});
      return markVariable({first, second},
                          thread.depth == 0 ? shadow::kTeamVariable : shadow::kThreadVariable);
    case Step::KernelVariable: return markVariable({first, second}, shadow::kKernelVariable);
    case Step::VariableEnds: return markVariable({first, second}, shadow::kUntracked);
    default: return nesting::takeTaskStep(thread, step, first, second);
  }
}

Label labelOf(const Thread& thread) {
  if (thread.suspensions != 0) return 0;
  return unitLabel(thread, thread.team_unit, thread.thread_unit) |
         locks::countInLabel(thread.releases) | (thread.held_locks > 0 ? kLocked : 0);
}

}  // namespace

void Thread::become(const Thread& other) {
  auto [own_lane, own_interrupted] = std::pair(lane, interrupted);
  *this = other;
  lane = own_lane;
  interrupted = own_interrupted;
  forking = false;
  forked_as.reset();
}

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
  thread.identity = labelOf(thread);
  thread.label = thread.held_locks == 0 && !thread.node ? thread.identity : 0;
  if (!isIteration(step) || thread.label == 0) return;
  thread.repeats = step;
  thread.iteration = first;
  thread.without_iteration =
      thread.label & ~((kTeamUnit >> kTeamUnitShift) * thread.iteration_factor);
}

}  // namespace ferry::checker
