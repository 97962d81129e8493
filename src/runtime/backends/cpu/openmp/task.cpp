#include "runtime/backends/cpu/openmp/task.h"

#include <mutex>
#include <new>
#include <utility>

#include "runtime/backends/cpu/openmp/team.h"

namespace ferry::backends::cpu {
namespace {

constexpr size_t kAlignment = 64;
constexpr uint32_t kMostReadyPerThread = 64;

constexpr size_t aligned(size_t bytes) { return (bytes + kAlignment - 1) & -kAlignment; }

// The team's lock is held.
void makeReady(Task& task) {
  TaskList& list = task.team->ready_tasks;
  task.next_ready = std::exchange(list.first, &task);
  list.length++;
}

bool descendsFrom(const Task* task, const Task* ancestor) {
  while (task && task != ancestor) task = task->parent;
  return task == ancestor;
}

Task* takeReady(Team& team, const Task* ancestor) {
  if (team.ready_tasks.length == 0) return nullptr;
  std::scoped_lock lock(team.lock);
  for (Task** link = &team.ready_tasks.first; *link; link = &(*link)->next_ready) {
    if (ancestor && !descendsFrom(*link, ancestor)) continue;
    team.ready_tasks.length--;
    return std::exchange(*link, (*link)->next_ready);
  }
  return nullptr;
}

bool isCancelled(const Task& task) {
  for (const TaskGroup* group = task.group; group; group = group->outer)
    if (group->cancelled) return true;
  return task.team->cancelled;
}

// A thread outside the team may get here by fulfilling an event. The lock keeps the team alive
// for it: see finishTasks.
void complete(Task& task) {
  Team& team = *task.team;
  std::scoped_lock lock(team.lock);
  task.done = true;
  for (Task* successor : task.successors)
    if (--successor->blockers == 0) makeReady(*successor);
  task.parent->unfinished_children--;
  if (task.group) task.group->unfinished--;
  releaseTask(task);
  team.unfinished_tasks--;
  team.changes.bump();
}

}  // namespace

Task& taskOf(TaskRecord* record) {
  return *reinterpret_cast<Task*>(reinterpret_cast<char*>(record) - aligned(sizeof(Task)));
}

TaskRecord* recordOf(Task& task) {
  return reinterpret_cast<TaskRecord*>(reinterpret_cast<char*>(&task) + aligned(sizeof(Task)));
}

Task& makeTask(Thread& thread, size_t record_bytes, size_t shared_bytes) {
  Task& parent = *thread.task;
  size_t shared_offset = aligned(sizeof(Task)) + aligned(record_bytes);
  void* memory = operator new(shared_offset + shared_bytes, std::align_val_t{kAlignment});
  auto* task = new (memory) Task{.team = &thread.team,
                                 .parent = &parent,
                                 .group = parent.group,
                                 .settings = parent.settings,
                                 .is_final = parent.is_final,
                                 .record_bytes = record_bytes,
                                 .shared_bytes = shared_bytes};
  parent.references++;
  recordOf(*task)->shared_variables = static_cast<char*>(memory) + shared_offset;
  return *task;
}

void releaseTask(Task& task) {
  for (Task* next = &task; --next->references == 0;) {
    Task* unused = std::exchange(next, next->parent);
    unused->~Task();
    operator delete(unused, std::align_val_t{kAlignment});
  }
}

void adoptTask(Task& task) {
  task.team->unfinished_tasks++;
  task.parent->unfinished_children++;
  if (task.group) task.group->unfinished++;
}

void submitTask(Thread& thread, Task& task, std::span<const Dependence> dependences) {
  Team& team = thread.team;
  adoptTask(task);
  bool run_now = team.size == 1 || task.parent->is_final ||
                 team.ready_tasks.length > kMostReadyPerThread * team.size;
  if (!run_now || !dependences.empty()) {
    std::scoped_lock lock(team.lock);
    addDependences(task, dependences);
    if (task.blockers != 0) return;
    if (!run_now) makeReady(task);
  }
  if (run_now)
    runTask(thread, task);
  else
    team.changes.bump();
}

void runTask(Thread& thread, Task& task) {
  Task* interrupted = std::exchange(thread.task, &task);
  TaskRecord* record = recordOf(task);
  if (record->routine && !isCancelled(task)) {
    do record->routine(0, record);
    while (std::exchange(task.has_next_part, false));
  }
  endTaskBody(task);
  thread.task = interrupted;
}

void endTaskBody(Task& task) {
  if (task.has_destructor) recordOf(task)->destructor(0, recordOf(task));
  if (task.dependences) forgetDependences(task);
  dropHold(task);
}

void dropHold(Task& task) {
  if (--task.holds == 0) complete(task);
}

bool runReadyTask(Thread& thread, const Task* ancestor) {
  Task* task = takeReady(thread.team, ancestor);
  if (task) runTask(thread, *task);
  return task != nullptr;
}

Watched& changesOf(Thread& thread) { return thread.team.changes; }

void finishTasks(Thread& thread) {
  runTasksUntil(thread, nullptr, [&] { return thread.team.unfinished_tasks == 0; });
  std::scoped_lock last_completion_has_left(thread.team.lock);
}

void beginTaskGroup(Thread& thread) {
  thread.task->group = new TaskGroup{.outer = thread.task->group};
}

void endTaskGroup(Thread& thread) {
  std::unique_ptr<TaskGroup> group(thread.task->group);
  runTasksUntil(thread, thread.task, [&] { return group->unfinished == 0; });
  finishReductions(*group);
  thread.task->group = group->outer;
}

}  // namespace ferry::backends::cpu
