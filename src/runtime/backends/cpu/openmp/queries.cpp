// The omp_* routines that read or set a control variable.
#include <algorithm>
#include <chrono>
#include <span>

#include "abi/device_services.h"
#include "runtime/backends/cpu/machine.h"
#include "runtime/backends/cpu/openmp/entry_points.h"
#include "runtime/backends/cpu/openmp/team.h"

namespace ferry::backends::cpu {
namespace {

Team& team() { return currentThread().team; }
TaskSettings& own() { return currentThread().task->settings; }

// Null for a level that does not enclose the caller.
const Thread* ancestor(int32_t level) {
  const Thread* thread = &currentThread();
  while (thread && thread->team.level != level) thread = thread->team.parent;
  return thread;
}

int32_t ancestorNumber(int32_t level) { return ancestor(level) ? ancestor(level)->number : -1; }
int32_t teamSize(int32_t level) { return ancestor(level) ? ancestor(level)->team.size : -1; }

void setThreads(int32_t count) { own().threads = std::max(count, 1); }

void setMaxActiveLevels(int32_t levels) {
  if (levels >= 0) own().max_active_levels = std::min(levels, kSupportedActiveLevels);
}

void setNested(int32_t on) {
  setMaxActiveLevels(on ? kSupportedActiveLevels : std::min(own().max_active_levels, 1));
}

void setSchedule(uint32_t kind, int32_t chunk) {
  uint32_t plain = kind & ~kScheduleMonotonic;
  if (plain < kScheduleStatic || plain > kScheduleAuto) return;
  own().schedule = kind;
  own().chunk = std::max(chunk, plain == kScheduleStatic ? 0 : 1);
}

void getSchedule(uint32_t* kind, int32_t* chunk) {
  *kind = own().schedule;
  *chunk = own().chunk;
}

int32_t teamsThreadLimit() {
  uint32_t limit = settings().teams_thread_limit;
  return limit != 0 ? limit : team().group.thread_limit;
}

// The host's omp_get_wtime counts from the same moment.
double wallTime() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

// Any pointer that is not in the table is a device function's already.
uint64_t deviceFunction(const abi::IndirectTable* table, uint64_t pointer) {
  std::span functions(table->functions, table->count);
  auto found = std::ranges::lower_bound(functions, pointer, {}, &abi::IndirectFunction::host);
  return found != functions.end() && found->host == pointer ? found->device : pointer;
}

uint64_t hostAddress(const abi::IndirectTable* table, uint64_t pointer) {
  std::span functions(table->functions, table->count);
  auto found = std::ranges::find(functions, pointer, &abi::IndirectFunction::device);
  return found != functions.end() ? found->host : pointer;
}

}  // namespace

EntryPoints queryEntryPoints() {
  return {
      {"omp_get_thread_num", +[] { return currentThread().number; }},
      {"omp_get_num_threads", +[] { return team().size; }},
      {"omp_get_max_threads", +[] { return usualThreads(currentThread()); }},
      {"omp_set_num_threads", setThreads},
      {"omp_get_thread_limit", +[] { return team().group.thread_limit; }},
      {"omp_get_num_procs", +[] { return CPU_COUNT(&machine().processors); }},
      {"omp_in_parallel", +[]() -> int32_t { return team().active_level > 0; }},
      {"omp_get_level", +[] { return team().level; }},
      {"omp_get_active_level", +[] { return team().active_level; }},
      {"omp_get_ancestor_thread_num", ancestorNumber},
      {"omp_get_team_size", teamSize},
      {"omp_get_dynamic", +[]() -> int32_t { return own().dynamic; }},
      {"omp_set_dynamic", +[](int32_t on) { own().dynamic = on != 0; }},
      {"omp_get_nested", +[]() -> int32_t { return own().max_active_levels > 1; }},
      {"omp_set_nested", setNested},
      {"omp_get_max_active_levels", +[] { return own().max_active_levels; }},
      {"omp_set_max_active_levels", setMaxActiveLevels},
      {"omp_get_supported_active_levels", +[] { return kSupportedActiveLevels; }},
      {"omp_get_schedule", getSchedule},
      {"omp_set_schedule", setSchedule},
      {"omp_get_cancellation", +[]() -> int32_t { return settings().cancellation; }},
      {"omp_get_team_num", +[] { return team().group.team_number; }},
      {"omp_get_num_teams", +[] { return team().group.team_count; }},
      {"omp_get_max_teams", +[] { return settings().teams.load(); }},
      {"omp_set_num_teams", +[](int32_t count) { settings().teams = std::max(count, 0); }},
      {"omp_get_teams_thread_limit", teamsThreadLimit},
      {"omp_set_teams_thread_limit",
       +[](int32_t limit) { settings().teams_thread_limit = std::max(limit, 0); }},
      {"omp_get_default_device", +[] { return own().default_device; }},
      {"omp_set_default_device", +[](int32_t device) { own().default_device = device; }},
      {"omp_in_final", +[]() -> int32_t { return currentThread().task->is_final; }},
      {"omp_in_explicit_task",
       +[]() -> int32_t { return currentThread().task->parent != nullptr; }},
      {"omp_get_max_task_priority", +[] { return settings().max_task_priority; }},
      {"__ferry_device_function", deviceFunction},
      {"__ferry_host_address", hostAddress},
      {"omp_get_wtime", wallTime},
      {"omp_get_wtick", +[] { return 1e-6; }},
  };
}

}  // namespace ferry::backends::cpu
