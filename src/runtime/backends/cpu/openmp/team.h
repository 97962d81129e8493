// Who is running: the state behind every entry point.
//
//   Group    one team of a league, with all the parallel regions inside it
//   Team     the threads of one parallel region; a group starts with a team of one
//   Thread   one member of a team
//
// All three live on the stack of the construct that made them. A Thread is not a system thread:
// members that never wait for each other run one after another on however many cores there are,
// and the others are fibers.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/backends/cpu/openmp/task.h"
#include "runtime/backends/cpu/waiting.h"

namespace ferry::backends::cpu {

struct GroupShape {
  uint32_t team_number = 0;
  uint32_t team_count = 1;
  // What the launch asked of a teams construct that has no clause of its own.
  uint32_t teams_wanted = 1;
  uint64_t trip_count = 0;
  uint32_t thread_limit = 1;
  uint32_t cores = 1;     // its share of the machine
  bool like_gpu = false;  // a parallel region gets all the threads of the limit, not one a core
};

struct Group : GroupShape {
  std::atomic<uint32_t> busy_threads = 1;
  void** team_memory = nullptr;  // see compiler/passes/cpu/regions/team_memory.cpp
};

// What the members of a team share for one loop that has no fixed schedule or that is ordered.
struct SharedLoop {
  uint64_t sequence = 0;  // among the team's shared loops
  uint32_t members_left = 0;
  std::atomic<uint64_t> next = 0;          // the first iteration not handed out
  std::atomic<uint64_t> ordered_turn = 0;  // the first whose ordered region is still to come
  std::unique_ptr<std::atomic<uint64_t>[]> posted;  // for doacross, a bit an iteration
};

// A member's progress through a loop whose chunks it asks for one at a time.
struct Dispatch {
  SharedLoop* shared = nullptr;
  uint32_t kind = 0;  // a ScheduleKind
  bool ordered = false;
  uint64_t lower = 0;
  uint64_t trips = 0;
  uint64_t chunk = 0;
  uint64_t chunks_taken = 0;
  uint64_t iteration = 0;  // kept up only in an ordered loop
};

struct Dimension {
  int64_t lower;
  int64_t upper;
  int64_t stride;
};

struct Doacross {
  SharedLoop* shared = nullptr;
  std::vector<Dimension> dimensions;
};

struct Thread;
struct Warp;
struct FreeWarps {
  void operator()(Warp* warps) const;
};

struct Team {
  Group& group;
  Thread* parent = nullptr;  // who met the parallel construct
  uint32_t size = 1;
  int32_t level = 0;
  int32_t active_level = 0;

  // Bumped after anything that a member may be waiting for.
  Watched changes;
  std::atomic<uint32_t> at_barrier = 0;
  std::atomic<uint32_t> barriers_passed = 0;
  std::atomic<uint32_t> in_warps = 0;  // waiting at a shuffle or a ballot
  std::atomic<uint32_t> finished = 0;
  std::atomic<uint64_t> singles_taken = 0;
  std::atomic<uint64_t> ordered_shares_done = 0;
  std::atomic<bool> cancelled = false;
  std::atomic<bool> worksharing_cancelled = false;
  void* broadcast = nullptr;

  Lock lock;  // guards the three below, and the dependences among the team's tasks
  std::vector<std::unique_ptr<SharedLoop>> loops;
  std::unique_ptr<Warp, FreeWarps> warps;  // an array, once a member needs it
  TaskList ready_tasks;
  std::atomic<uint64_t> unfinished_tasks = 0;
};

// While it lives, it is the current thread of the system thread that made it.
struct Thread {
  Thread(Team& team, uint32_t number, const TaskSettings& settings);
  ~Thread();
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;

  Team& team;
  uint32_t number;
  Task implicit_task;
  Task* task = &implicit_task;
  uint64_t singles_met = 0;
  uint64_t shared_loops_met = 0;
  uint64_t ordered_shares_met = 0;
  Dispatch dispatch;
  Doacross doacross;

 private:
  Thread* previous_;
};

// The thread that starts a kernel, or one team of a league.
class InitialThread {
 public:
  explicit InitialThread(const GroupShape& shape, const TaskSettings& initial = settings().initial)
      : group_{shape}, team_{.group = group_}, thread_(team_, 0, initial) {}
  ~InitialThread() {
    if (team_.unfinished_tasks != 0) finishTasks(thread_);
  }

  // Ends the team that it was, if any, and starts another of the same league.
  void becomeTeam(uint32_t number, const TaskSettings& initial) {
    if (team_.unfinished_tasks != 0) finishTasks(thread_);
    group_.team_number = number;
    thread_.implicit_task.settings = initial;
  }

 private:
  Group group_;
  Team team_;
  Thread thread_;
};

// Code that runs outside any kernel, such as a variable's constructor, is a team of one.
Thread& currentThread();
// For a fiber that goes on.
void makeCurrent(Thread& thread);

// What a parallel construct with no num_threads clause gets, unless it is nested too deep.
uint32_t usualThreads(const Thread& thread);

// How many threads a parallel construct asks for; `clause` is 0 when it has no num_threads.
uint32_t threadsWanted(const Thread& thread, int32_t clause);

// Runs the team's tasks until all its members have arrived, or it is cancelled. Returns false if
// one has come to the end of the region instead.
[[nodiscard]] bool barrier(Thread& thread);

// The state of the member's next shared loop. `posted_bits` is the same for all members.
SharedLoop& joinSharedLoop(Thread& thread, uint64_t posted_bits = 0);
void leaveSharedLoop(Thread& thread, SharedLoop& loop);

}  // namespace ferry::backends::cpu
