// OpenMP's control variables, and the values that the environment gives them.
#pragma once

#include <atomic>
#include <cstdint>

namespace ferry::backends::cpu {

// As omp_sched_t numbers them.
enum ScheduleKind : uint32_t {
  kScheduleStatic = 1,
  kScheduleDynamic,
  kScheduleGuided,
  kScheduleAuto,
  kScheduleMonotonic = 0x80000000,
};

// Those of which each task has its own copy.
struct TaskSettings {
  uint32_t threads = 0;  // 0 for the team's share of the cores
  int32_t max_active_levels = 1;
  uint32_t schedule = kScheduleStatic;
  int32_t chunk = 0;
  int32_t default_device = 0;
  bool dynamic = false;
  uintptr_t allocator = 1;  // omp_default_mem_alloc
};

struct Settings {
  TaskSettings initial;
  bool cancellation = false;
  int32_t max_task_priority = 0;
  // These two are 0 until device code sets them.
  std::atomic<uint32_t> teams = 0;
  std::atomic<uint32_t> teams_thread_limit = 0;
};

inline constexpr int32_t kSupportedActiveLevels = 255;

// The first call fails on a value that makes no sense.
Settings& settings();

}  // namespace ferry::backends::cpu
