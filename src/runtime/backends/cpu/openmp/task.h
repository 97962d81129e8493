// Tasks and their scheduling.
//
// A team has one list of ready tasks, which its members drain at barriers and wherever they wait.
// A task that nobody else could run, or that would only lengthen a long list, runs where it is
// made.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/backends/cpu/openmp/settings.h"
#include "runtime/backends/cpu/waiting.h"

namespace ferry::backends::cpu {

struct Team;
struct Thread;
struct DependenceTable;
struct TaskReduction;

// What the front ends see of a task. Its private variables follow.
struct TaskRecord {
  using Routine = int32_t (*)(int32_t, TaskRecord*);
  void* shared_variables;
  Routine routine;
  int32_t part;
  Routine destructor;  // present only where the task's flags say so
};

struct TaskGroup {
  TaskGroup* outer = nullptr;
  std::atomic<uint64_t> unfinished = 0;
  std::atomic<bool> cancelled = false;
  std::vector<TaskReduction*> reductions;  // owned
};

// An explicit task is one allocation: this, its record, then its shared variables' addresses.
struct Task {
  Team* team = nullptr;
  Task* parent = nullptr;      // null for an implicit task
  TaskGroup* group = nullptr;  // the innermost one
  TaskSettings settings;
  bool is_final = false;
  bool has_destructor = false;
  bool has_next_part = false;  // an untied task is cut at its scheduling points
  bool done = false;           // guarded by the team's lock
  size_t record_bytes = 0;
  size_t shared_bytes = 0;

  std::atomic<uint32_t> references = 1;  // itself until done, its children, and dependence tables
  std::atomic<uint32_t> holds = 1;       // its body, and its event if it is detached
  std::atomic<uint32_t> blockers = 0;
  std::atomic<uint64_t> unfinished_children = 0;
  Task* next_ready = nullptr;
  std::vector<Task*> successors;
  DependenceTable* dependences = nullptr;  // among its children; owned
};

// Newest first.
struct TaskList {
  Task* first = nullptr;
  std::atomic<uint32_t> length = 0;
};

// As the front ends lay it out.
struct Dependence {
  uintptr_t address;
  size_t bytes;
  uint8_t kind;
};

Task& taskOf(TaskRecord* record);
TaskRecord* recordOf(Task& task);

// A child of the current task, not yet counted as unfinished.
Task& makeTask(Thread& thread, size_t record_bytes, size_t shared_bytes);
void releaseTask(Task& task);

// From here on, waits for tasks wait for this one.
void adoptTask(Task& task);
// Adopts the task, and runs or queues it once its dependences allow.
void submitTask(Thread& thread, Task& task, std::span<const Dependence> dependences = {});
void runTask(Thread& thread, Task& task);
// The steps after a task's routine has returned.
void endTaskBody(Task& task);
// Completes the task when nothing else holds it.
void dropHold(Task& task);

// Runs one ready task, if there is any. A thread that waits inside a task may only run tasks that
// descend from it: any other could need a lock which the waiting one holds.
bool runReadyTask(Thread& thread, const Task* ancestor);
Watched& changesOf(Thread& thread);

template <typename Condition>
void runTasksUntil(Thread& thread, const Task* ancestor, Condition holds) {
  Watched& changes = changesOf(thread);
  for (uint32_t seen = changes.load(); !holds(); seen = changes.load())
    if (!runReadyTask(thread, ancestor)) changes.waitWhile(seen);
}

// Until the team has none left.
void finishTasks(Thread& thread);

void beginTaskGroup(Thread& thread);
void endTaskGroup(Thread& thread);
// Folds the private copies of the group's reductions into their variables, and frees them.
void finishReductions(TaskGroup& group);

// Makes the task a successor of the earlier siblings that it conflicts with. The team's lock is
// held.
void addDependences(Task& task, std::span<const Dependence> dependences);
void forgetDependences(Task& parent);

}  // namespace ferry::backends::cpu
