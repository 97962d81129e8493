// The teams and parallel constructs, for regions that can tell how many ran them.
#include <algorithm>

#include "abi/cpu_runtime.h"
#include "runtime/backends/cpu/fibers.h"
#include "runtime/backends/cpu/machine.h"
#include "runtime/backends/cpu/openmp/entry_points.h"
#include "runtime/backends/cpu/openmp/team.h"
#include "runtime/backends/cpu/thread_pool.h"

namespace ferry::backends::cpu {
namespace {

uint32_t firstSet(int32_t clause, uint32_t setting, uint32_t fallback) {
  return clause > 0 ? clause : setting != 0 ? setting : fallback;
}

uint32_t teamsAskedFor(const Group& outer, int32_t num_teams) {
  return firstSet(num_teams, settings().teams, outer.teams_wanted);
}

uint32_t teamsWithWork(const Group& outer, uint32_t teams) {
  return outer.trip_count != 0 ? std::min<uint64_t>(teams, outer.trip_count) : teams;
}

// A team that runs as vectorised loops on one core keeps up with several cores that run threads.
int32_t teamsFillCores(int32_t num_teams) {
  constexpr uint64_t kCoresWorthLoops = 4;
  const Group& outer = currentThread().team.group;
  return kCoresWorthLoops * teamsWithWork(outer, teamsAskedFor(outer, num_teams)) > outer.cores;
}

void forkTeams(abi::CpuRegion region, void* captures, int32_t num_teams, int32_t thread_limit) {
  Thread& thread = currentThread();
  const Group& outer = thread.team.group;
  uint32_t teams = teamsAskedFor(outer, num_teams), busy = teamsWithWork(outer, teams);
  uint32_t limit = firstSet(thread_limit, settings().teams_thread_limit, outer.thread_limit);
  GroupShape shape{.team_count = teams,
                   .thread_limit = std::min(limit, machine().max_threads),
                   .cores = std::max(outer.cores / busy, 1U),
                   .like_gpu = outer.like_gpu};
  // A team of a block kernel may take less time than handing it out does.
  constexpr uint64_t kMostBatchesACore = 64;
  uint32_t batches = std::min<uint64_t>(teams, kMostBatchesACore * outer.cores);
  shareOut(batches, outer.cores, [&](uint32_t batch) {
    InitialThread initial(shape, thread.task->settings);
    for (Range numbers = evenShare(teams, batches, batch); numbers.begin < numbers.end;) {
      initial.becomeTeam(numbers.begin++, thread.task->settings);
      region(captures);
    }
  });
}

// Nested regions draw on one limit for the whole group.
uint32_t reserveThreads(Group& group, uint32_t wanted) {
  uint32_t busy = group.busy_threads, added = 0;
  do added = std::min(wanted - 1, group.thread_limit - busy);
  while (added != 0 && !group.busy_threads.compare_exchange_weak(busy, busy + added));
  return added + 1;
}

// One member for each system thread stays until all are done, since they may yet make tasks.
void join(Thread& member, bool stays) {
  Team& team = member.team;
  if (++team.finished == team.size || team.at_barrier != 0 || team.in_warps != 0)
    team.changes.bump();
  runTasksUntil(member, nullptr, [&] {
    return (!stays || team.finished == team.size) && team.unfinished_tasks == 0;
  });
}

void forkParallel(abi::CpuRegion region, void* captures, int32_t num_threads,
                  abi::CpuWaiting waiting) {
  Thread& parent = currentThread();
  Group& group = parent.team.group;
  uint32_t size = reserveThreads(group, threadsWanted(parent, num_threads));
  Team team{.group = group,
            .parent = &parent,
            .size = size,
            .level = parent.team.level + 1,
            .active_level = parent.team.active_level + (size > 1)};
  uint32_t width = waiting == abi::CpuWaiting::Anyhow ? size : std::min(size, group.cores);
  auto run_alone = [&](uint32_t number) {
    Thread member(team, number, parent.task->settings);
    region(captures);
    if (waiting != abi::CpuWaiting::Never) join(member, true);
  };
  auto run_share = [&](uint32_t index) {
    Range numbers = evenShare(size, width, index);
    uint64_t unfinished = numbers.end - numbers.begin;
    runAsFibers(numbers, [&](uint32_t number) {
      Thread member(team, number, parent.task->settings);
      region(captures);
      join(member, --unfinished == 0);
    });
  };
  if (size == 1) return run_alone(0);
  if (waiting == abi::CpuWaiting::Never)
    shareOut(size, width, run_alone);
  else if (width == size)
    runConcurrently(size, run_alone);
  else
    runConcurrently(width, run_share);
  group.busy_threads -= size - 1;
}

void setThreadLimit(Place, Unused, int32_t limit) {
  Group& group = currentThread().team.group;
  if (limit > 0)
    group.thread_limit = std::clamp<uint32_t>(limit, group.busy_threads, group.thread_limit);
}

}  // namespace

EntryPoints regionEntryPoints() {
  return {{"__ferry_fork_teams", forkTeams},
          {"__ferry_fork_parallel", forkParallel},
          {"__ferry_teams_fill_cores", teamsFillCores},
          {"__ferry_keep_with_fiber", keepWithFiber},
          {"__ferry_poll", yieldNowAndThen},
          {"__kmpc_set_thread_limit", setThreadLimit}};
}

}  // namespace ferry::backends::cpu
