// The teams and parallel constructs, for regions that can tell how many ran them.
#include <algorithm>

#include "abi/cpu_runtime.h"
#include "backends/cpu/machine.h"
#include "backends/cpu/openmp/entry_points.h"
#include "backends/cpu/openmp/team.h"
#include "backends/cpu/thread_pool.h"

namespace ferry::backends::cpu {
namespace {

uint32_t firstSet(int32_t clause, uint32_t setting, uint32_t fallback) {
  return clause > 0 ? clause : setting != 0 ? setting : fallback;
}

void forkTeams(abi::CpuRegion region, void* captures, int32_t num_teams, int32_t thread_limit) {
  Thread& thread = currentThread();
  const Group& outer = thread.team.group;
  uint32_t teams = firstSet(num_teams, settings().teams, outer.teams_wanted);
  uint32_t busy = outer.trip_count != 0 ? std::min<uint64_t>(teams, outer.trip_count) : teams;
  uint32_t limit = firstSet(thread_limit, settings().teams_thread_limit, outer.thread_limit);
  shareOut(teams, outer.cores, [&](uint32_t number) {
    InitialThread initial({.team_number = number,
                           .team_count = teams,
                           .thread_limit = std::min(limit, machine().max_threads),
                           .cores = std::max(outer.cores / busy, 1U)},
                          thread.task->settings);
    region(captures);
  });
}

// Nested regions draw on one limit for the whole group.
uint32_t reserveThreads(Group& group, uint32_t wanted) {
  uint32_t busy = group.busy_threads, added = 0;
  do added = std::min(wanted - 1, group.thread_limit - busy);
  while (added != 0 && !group.busy_threads.compare_exchange_weak(busy, busy + added));
  return added + 1;
}

// A member stays until the others are done, since they may yet make tasks.
void join(Thread& member) {
  Team& team = member.team;
  if (++team.finished == team.size) team.changes.bump();
  runTasksUntil(member, nullptr,
                [&] { return team.finished == team.size && team.unfinished_tasks == 0; });
}

void forkParallel(abi::CpuRegion region, void* captures, int32_t num_threads, int32_t may_wait) {
  Thread& parent = currentThread();
  Group& group = parent.team.group;
  uint32_t size = reserveThreads(group, threadsWanted(parent, num_threads));
  Team team{.group = group,
            .parent = &parent,
            .size = size,
            .level = parent.team.level + 1,
            .active_level = parent.team.active_level + (size > 1)};
  auto run = [&](uint32_t number) {
    Thread member(team, number, parent.task->settings);
    region(captures);
    if (may_wait) join(member);
  };
  if (size == 1) return run(0);
  if (may_wait)
    runConcurrently(size, run);
  else
    shareOut(size, group.cores, run);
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
          {"__kmpc_set_thread_limit", setThreadLimit}};
}

}  // namespace ferry::backends::cpu
