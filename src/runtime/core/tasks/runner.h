// Running a target task's routine on the calling thread.
#pragma once

#include "runtime/core/directives/backlog.h"
#include "runtime/core/tasks/task.h"

namespace ferry::runtime {

// While a runner runs a task, the directive in it finds the runner through current().
class TaskRunner {
 public:
  static TaskRunner* current() { return current_runner; }

  // The front ends give a directive whose `if` clause is false a routine of its own, which runs the
  // region on the host and never calls the runtime. A routine that has been seen to call it is not
  // one of those, so it may start while its predecessors are still in this runner's queue.
  static bool callsRuntime(TaskRoutine routine);
  static void forgetRoutines();

  void run(Task& task);

  // For the directive: the default device where its task was created.
  int enterDirective();
  bool insideHostTask() const { return inside_host_task_; }
  Backlog& backlog() { return backlog_; }

 private:
  static inline thread_local constinit TaskRunner* current_runner = nullptr;

  Backlog backlog_;
  Task* task_ = nullptr;
  bool inside_host_task_ = false;
};

}  // namespace ferry::runtime
