// The entry points of task, taskloop, taskwait and taskgroup.
#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/backends/cpu/openmp/entry_points.h"
#include "runtime/backends/cpu/openmp/team.h"
#include "runtime/backends/cpu/thread_pool.h"

namespace ferry::backends::cpu {
namespace {

enum TaskFlags : int32_t { kFinal = 0x02, kHasDestructor = 0x08 };
enum TaskloopClause : int32_t { kNoClause, kGrainsize, kNumTasks };
constexpr uint64_t kDefaultTasksPerThread = 8;

TaskRecord* allocateTask(Place, Unused, int32_t flags, size_t record_bytes, size_t shared_bytes,
                         TaskRecord::Routine routine) {
  Task& task = makeTask(currentThread(), record_bytes, shared_bytes);
  task.is_final |= (flags & kFinal) != 0;
  task.has_destructor = (flags & kHasDestructor) != 0;
  recordOf(task)->routine = routine;
  recordOf(task)->part = 0;
  return recordOf(task);
}

// An untied task submits itself to ask for its next part.
int32_t submit(Place, Unused, TaskRecord* record) {
  Thread& thread = currentThread();
  if (&taskOf(record) == thread.task)
    thread.task->has_next_part = true;
  else
    submitTask(thread, taskOf(record));
  return 0;
}

int32_t submitWithDependences(Place, Unused, TaskRecord* record, int32_t count,
                              const Dependence* dependences) {
  submitTask(currentThread(), taskOf(record), std::span(dependences, count));
  return 0;
}

// Between these two, the caller runs the task's routine itself.
void beginUndeferred(Place, Unused, TaskRecord* record) {
  adoptTask(taskOf(record));
  currentThread().task = &taskOf(record);
}

void endUndeferred(Place, Unused, TaskRecord* record) {
  Task &task = taskOf(record), *parent = task.parent;
  while (std::exchange(task.has_next_part, false)) record->routine(0, record);
  endTaskBody(task);
  currentThread().task = parent;
}

int32_t waitForChildren(Place, Unused) {
  Thread& thread = currentThread();
  Task* task = thread.task;
  runTasksUntil(thread, task, [&] { return task->unfinished_children == 0; });
  return 0;
}

// As if for an empty task with these dependences.
void waitForDependences(Place place, Unused, int32_t count, const Dependence* dependences,
                        int32_t /*noalias_count*/, const Dependence* /*noalias*/, int32_t nowait) {
  Thread& thread = currentThread();
  Task& empty = taskOf(allocateTask(place, 0, 0, sizeof(TaskRecord), 0, nullptr));
  empty.references++;
  submitTask(thread, empty, std::span(dependences, count));
  if (!nowait) runTasksUntil(thread, thread.task, [&] { return empty.holds == 0; });
  releaseTask(empty);
}

void waitForDependencesNow(Place place, Unused, int32_t count, const Dependence* dependences) {
  waitForDependences(place, 0, count, dependences, 0, nullptr, 0);
}

int32_t yield(Place, Unused) {
  Thread& thread = currentThread();
  runReadyTask(thread, thread.task);
  return 0;
}

Task* detach(Place, Unused, TaskRecord* record) {
  taskOf(record).holds++;
  return &taskOf(record);
}

Task& duplicate(Thread& thread, Task& pattern) {
  Task& copy = makeTask(thread, pattern.record_bytes, pattern.shared_bytes);
  copy.is_final = pattern.is_final;
  copy.has_destructor = pattern.has_destructor;
  void* shared = recordOf(copy)->shared_variables;
  std::memcpy(recordOf(copy), recordOf(pattern), pattern.record_bytes);
  std::memcpy(shared, recordOf(pattern)->shared_variables, pattern.shared_bytes);
  recordOf(copy)->shared_variables = shared;
  return copy;
}

uint64_t taskCount(uint64_t trips, int32_t clause, uint64_t value, bool strict, uint32_t threads) {
  value = std::max<uint64_t>(value, 1);
  if (clause == kGrainsize) value = trips / value + (strict && trips % value != 0);
  if (clause == kNoClause) value = threads == 1 ? 1 : threads * kDefaultTasksPerThread;
  return std::min(std::max<uint64_t>(value, 1), trips);
}

using CopyPrivates = void (*)(TaskRecord* to, TaskRecord* from, int32_t is_last);

// `lower` and `upper` point into the pattern's record, where each copy reads its own bounds.
void taskloop(Place, Unused, TaskRecord* record, int32_t deferred, const int64_t* lower,
              const int64_t* upper, int64_t step, int32_t no_group, int32_t clause, uint64_t value,
              int32_t strict, CopyPrivates copy_privates) {
  Thread& thread = currentThread();
  Task& pattern = taskOf(record);
  int64_t span = step > 0 ? *upper - *lower : *lower - *upper;
  uint64_t trips = span < 0 ? 0 : span / std::abs(step) + 1;
  uint64_t count = taskCount(trips, clause, value, strict != 0, thread.team.size);
  if (!no_group) beginTaskGroup(thread);
  for (uint64_t index = 0; index < count; index++) {
    Range range = strict && clause == kGrainsize
                      ? Range{index * value, std::min(trips, (index + 1) * value)}
                      : evenShare(trips, count, index);
    Task& task = duplicate(thread, pattern);
    auto* words = reinterpret_cast<int64_t*>(recordOf(task));
    words[lower - reinterpret_cast<int64_t*>(record)] = *lower + range.begin * step;
    words[upper - reinterpret_cast<int64_t*>(record)] = *lower + (range.end - 1) * step;
    if (copy_privates) copy_privates(recordOf(task), record, range.end == trips);
    if (deferred) {
      submitTask(thread, task);
    } else {
      adoptTask(task);
      runTask(thread, task);
    }
  }
  if (!no_group) endTaskGroup(thread);
  if (pattern.has_destructor) record->destructor(0, record);
  releaseTask(pattern);
}

void lenientTaskloop(Place place, Unused, TaskRecord* record, int32_t deferred,
                     const int64_t* lower, const int64_t* upper, int64_t step, int32_t no_group,
                     int32_t clause, uint64_t value, CopyPrivates copy_privates) {
  taskloop(place, 0, record, deferred, lower, upper, step, no_group, clause, value, 0,
           copy_privates);
}

}  // namespace

EntryPoints taskEntryPoints() {
  return {{"__kmpc_omp_task_alloc", allocateTask},
          {"__kmpc_omp_target_task_alloc", allocateTask},
          {"__kmpc_omp_task", submit},
          {"__kmpc_omp_task_with_deps", submitWithDependences},
          {"__kmpc_omp_task_begin_if0", beginUndeferred},
          {"__kmpc_omp_task_complete_if0", endUndeferred},
          {"__kmpc_omp_taskwait", waitForChildren},
          {"__kmpc_omp_taskwait_deps_51", waitForDependences},
          {"__kmpc_omp_wait_deps", waitForDependencesNow},
          {"__kmpc_omp_taskyield", yield},
          {"__kmpc_taskgroup", +[](Place, Unused) { beginTaskGroup(currentThread()); }},
          {"__kmpc_end_taskgroup", +[](Place, Unused) { endTaskGroup(currentThread()); }},
          {"__kmpc_taskloop", lenientTaskloop},
          {"__kmpc_taskloop_5", taskloop},
          {"__kmpc_task_allow_completion_event", detach},
          {"omp_fulfill_event", +[](Task* event) { dropHold(*event); }}};
}

}  // namespace ferry::backends::cpu
