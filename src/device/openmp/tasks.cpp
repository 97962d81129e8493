// Tasks. The thread that meets one runs it at once, which satisfies every dependence and leaves
// nothing to wait for. So a task can live in its creator's stack frame, where
// compiler/passes/gpu/memory/localize_variables.cpp makes room for it:
//
//   TaskHeader | Task, then its private variables | its shared variables' addresses
//
// A taskloop has that room twice over, for the pattern and for the copy that is running.
#include "device/openmp/schedule.h"

namespace ferry::devicert {
namespace {

struct Task;
using TaskRoutine = int32_t (*)(int32_t thread, Task* task);
using TaskCopier = void (*)(Task* to, Task* from, int32_t is_last);

// The front ends' layout.
struct Task {
  char* shared_variables;
  TaskRoutine routine;
  int32_t part;
  TaskRoutine destructor;
};

constexpr uint32_t kFinal = 2;
constexpr uint32_t kHasDestructor = 8;

struct alignas(abi::kTaskAlignment) TaskHeader {
  uint64_t bytes;  // of all three parts
  uint32_t flags;
  bool running;
  // The routine is to be called. An untied task submits itself again at each scheduling point.
  bool pending;
  // The state of the enclosing task.
  bool outer_explicit;
  bool outer_final;
};
static_assert(sizeof(TaskHeader) == abi::kTaskHeaderBytes);

FERRY_INLINE TaskHeader& headerOf(Task* task) { return reinterpret_cast<TaskHeader*>(task)[-1]; }

FERRY_INLINE void destroy(Task* task) {
  if (headerOf(task).flags & kHasDestructor) task->destructor(0, task);
}

FERRY_INLINE void begin(Task* task) {
  Region& region = currentRegion();
  TaskHeader& header = headerOf(task);
  header.running = true;
  header.outer_explicit = region.in_explicit_task;
  header.outer_final = region.in_final_task;
  region.in_explicit_task = true;
  region.in_final_task |= (header.flags & kFinal) != 0;
}

FERRY_INLINE void finish(Task* task) {
  TaskHeader& header = headerOf(task);
  while (header.pending) {
    header.pending = false;
    task->routine(0, task);
  }
  destroy(task);
  currentRegion().in_explicit_task = header.outer_explicit;
  currentRegion().in_final_task = header.outer_final;
}

FERRY_INLINE void run(Task* task) {
  headerOf(task).pending = true;
  if (headerOf(task).running) return;
  begin(task);
  finish(task);
}

enum class Partition : int32_t { Unspecified, Grainsize, NumTasks };

struct TaskLoop {
  Task* pattern;
  uint64_t* lower;  // both lie inside the pattern
  uint64_t* upper;
  int64_t step;
  TaskCopier copier;

  FERRY_INLINE uint64_t trips() const {
    if (step == 1) return int64_t(*upper - *lower + 1) < 0 ? 0 : *upper - *lower + 1;
    int64_t span = int64_t(*upper - *lower) + step;
    return uint64_t(max<int64_t>(span / step, 0));
  }

  template <typename T>
  FERRY_INLINE T* inCopy(T* inside_pattern) const {
    return reinterpret_cast<T*>(reinterpret_cast<char*>(inside_pattern) + headerOf(pattern).bytes);
  }

  FERRY_INLINE void runPart(uint64_t first, uint64_t length, bool is_last) const {
    __builtin_memcpy(inCopy(&headerOf(pattern)), &headerOf(pattern), headerOf(pattern).bytes);
    Task* task = inCopy(pattern);
    task->shared_variables = inCopy(pattern->shared_variables);
    *inCopy(lower) = *lower + first * step;
    *inCopy(upper) = *lower + (first + length - 1) * step;
    if (copier) copier(task, pattern, is_last);
    run(task);
  }
};

FERRY_INLINE void runTaskLoop(const TaskLoop& loop, Partition partition, uint64_t amount,
                              bool strict) {
  uint64_t trips = loop.trips();
  amount = max<uint64_t>(amount, 1);
  bool exact_grain = partition == Partition::Grainsize && strict;
  uint64_t tasks_left = partition == Partition::Grainsize  ? max<uint64_t>(trips / amount, 1)
                        : partition == Partition::NumTasks ? min(amount, trips)
                                                           : 1;
  for (uint64_t first = 0; first < trips; tasks_left--) {
    uint64_t left = trips - first;
    uint64_t length = exact_grain ? min(amount, left) : (left - 1) / tasks_left + 1;
    loop.runPart(first, length, length == left);
    first += length;
  }
  destroy(loop.pattern);
}

}  // namespace

extern "C" {

Task* __ferry_create_task(TaskHeader* header, uint64_t bytes, uint64_t shared_variables_offset,
                          uint32_t flags, TaskRoutine routine) {
  *header = {.bytes = bytes, .flags = flags};
  auto* task = reinterpret_cast<Task*>(header + 1);
  task->shared_variables = reinterpret_cast<char*>(header) + shared_variables_offset;
  task->routine = routine;
  task->part = 0;
  return task;
}

int32_t __kmpc_omp_task(void* /*place*/, int32_t /*thread*/, Task* task) {
  run(task);
  return 0;
}

int32_t __kmpc_omp_task_with_deps(void* /*place*/, int32_t /*thread*/, Task* task, int32_t, void*,
                                  int32_t, void*) {
  run(task);
  return 0;
}

// With if(0) the caller runs the routine itself, between these two.
void __kmpc_omp_task_begin_if0(void* /*place*/, int32_t /*thread*/, Task* task) { begin(task); }
void __kmpc_omp_task_complete_if0(void* /*place*/, int32_t /*thread*/, Task* task) { finish(task); }

void __kmpc_taskloop_5(void* /*place*/, int32_t /*thread*/, Task* task, int32_t /*if_clause*/,
                       uint64_t* lower, uint64_t* upper, int64_t step, int32_t /*nogroup*/,
                       Partition partition, uint64_t amount, int32_t strict, TaskCopier copier) {
  runTaskLoop({task, lower, upper, step, copier}, partition, amount, strict != 0);
}

void __kmpc_taskloop(void* /*place*/, int32_t /*thread*/, Task* task, int32_t /*if_clause*/,
                     uint64_t* lower, uint64_t* upper, int64_t step, int32_t /*nogroup*/,
                     Partition partition, uint64_t amount, TaskCopier copier) {
  runTaskLoop({task, lower, upper, step, copier}, partition, amount, false);
}

int32_t __kmpc_omp_taskwait(void* /*place*/, int32_t /*thread*/) { return 0; }
int32_t __kmpc_omp_taskyield(void* /*place*/, int32_t /*thread*/, int32_t /*last*/) { return 0; }
void __kmpc_omp_wait_deps(void* /*place*/, int32_t /*thread*/, int32_t, void*, int32_t, void*) {}
void __kmpc_omp_taskwait_deps_51(void* /*place*/, int32_t /*thread*/, int32_t, void*, int32_t,
                                 void*, int32_t) {}
void __kmpc_taskgroup(void* /*place*/, int32_t /*thread*/) {}
void __kmpc_end_taskgroup(void* /*place*/, int32_t /*thread*/) {}
int32_t __kmpc_omp_reg_task_with_affinity(void* /*place*/, int32_t /*thread*/, Task*, int32_t,
                                          void*) {
  return 0;
}

// The tasks of a reduction run one after another, so they update the variable itself.
void* __kmpc_taskred_init(int32_t /*thread*/, int32_t /*count*/, void* items) { return items; }
void* __kmpc_taskred_modifier_init(void* /*place*/, int32_t /*thread*/, int32_t /*worksharing*/,
                                   int32_t /*count*/, void* items) {
  return items;
}
void __kmpc_task_reduction_modifier_fini(void* /*place*/, int32_t /*thread*/,
                                         int32_t /*worksharing*/) {}
void* __kmpc_task_reduction_get_th_data(int32_t /*thread*/, void* /*group*/, void* variable) {
  return variable;
}

int32_t omp_in_final() { return currentRegion().in_final_task; }
int32_t omp_in_explicit_task() { return currentRegion().in_explicit_task; }
int32_t omp_get_max_task_priority() { return 0; }

}  // extern "C"

}  // namespace ferry::devicert
