#include "runtime/backends/cpu/openmp/team.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "runtime/backends/cpu/machine.h"

namespace ferry::backends::cpu {
namespace {

constinit thread_local Thread* current = nullptr;

// Not destroyed with the system thread: the destructors of device variables run after that.
[[gnu::noinline]] Thread& adoptSystemThread() {
  alignas(InitialThread) static thread_local std::byte storage[sizeof(InitialThread)];
  uint32_t cores = machine().cores;
  new (storage)
      InitialThread({.teams_wanted = cores, .thread_limit = machine().max_threads, .cores = cores});
  return *current;
}

}  // namespace

Thread::Thread(Team& team, uint32_t number, const TaskSettings& settings)
    : team(team),
      number(number),
      implicit_task{.team = &team, .settings = settings},
      previous_(std::exchange(current, this)) {}

Thread::~Thread() {
  if (implicit_task.dependences) forgetDependences(implicit_task);
  current = previous_;
}

Thread& currentThread() { return current ? *current : adoptSystemThread(); }

void makeCurrent(Thread& thread) { current = &thread; }

uint32_t usualThreads(const Thread& thread) {
  const Group& group = thread.team.group;
  uint32_t wanted = thread.task->settings.threads;
  if (wanted == 0) wanted = group.like_gpu ? group.thread_limit : group.cores;
  return std::min(wanted, group.thread_limit);
}

uint32_t threadsWanted(const Thread& thread, int32_t clause) {
  if (thread.team.active_level >= thread.task->settings.max_active_levels) return 1;
  return clause > 0 ? std::min<uint32_t>(clause, thread.team.group.thread_limit)
                    : usualThreads(thread);
}

bool barrier(Thread& thread) {
  Team& team = thread.team;
  uint32_t passed = team.barriers_passed;
  if (++team.at_barrier < team.size) {
    if (team.in_warps != 0) team.changes.bump();
    auto released = [&] { return team.barriers_passed != passed || team.cancelled; };
    runTasksUntil(thread, nullptr, [&] { return team.finished != 0 || released(); });
    return released();
  }
  finishTasks(thread);
  team.at_barrier = 0;
  team.worksharing_cancelled.store(false, std::memory_order_relaxed);
  team.barriers_passed++;
  team.changes.bump();
  return true;
}

SharedLoop& joinSharedLoop(Thread& thread, uint64_t posted_bits) {
  Team& team = thread.team;
  uint64_t sequence = thread.shared_loops_met++;
  std::scoped_lock lock(team.lock);
  for (const std::unique_ptr<SharedLoop>& loop : team.loops)
    if (loop->sequence == sequence) return *loop;
  SharedLoop& loop = *team.loops.emplace_back(std::make_unique<SharedLoop>());
  loop.sequence = sequence;
  loop.members_left = team.size;
  if (posted_bits != 0)
    loop.posted = std::make_unique<std::atomic<uint64_t>[]>(posted_bits / 64 + 1);
  return loop;
}

void leaveSharedLoop(Thread& thread, SharedLoop& loop) {
  std::scoped_lock lock(thread.team.lock);
  if (--loop.members_left == 0)
    std::erase_if(thread.team.loops, [&](const auto& known) { return known.get() == &loop; });
}

}  // namespace ferry::backends::cpu
