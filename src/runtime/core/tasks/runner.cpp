#include "runtime/core/tasks/runner.h"

#include <array>
#include <atomic>
#include <utility>

namespace ferry::runtime {
namespace {

// A routine that loses its slot to another costs one wait for the device.
std::array<std::atomic<TaskRoutine>, 1021> known_routines;

std::atomic<TaskRoutine>& slotOf(TaskRoutine routine) {
  return known_routines[reinterpret_cast<uintptr_t>(routine) % known_routines.size()];
}

}  // namespace

bool TaskRunner::callsRuntime(TaskRoutine routine) {
  return slotOf(routine).load(std::memory_order_relaxed) == routine;
}

void TaskRunner::forgetRoutines() {
  for (auto& slot : known_routines) slot.store(nullptr, std::memory_order_relaxed);
}

void TaskRunner::run(Task& task) {
  int32_t thread = __kmpc_global_thread_num(&kOwnIdent);
  TaskRunner* outer = std::exchange(current_runner, this);
  task_ = &task;
  // Host code needs a task of libomp's around it, to own what it sets and creates.
  TaskFrame* host_task = nullptr;
  inside_host_task_ = !callsRuntime(task.routine);
  if (inside_host_task_) {
    backlog_.settle();
    host_task = __kmpc_omp_task_alloc(&kOwnIdent, thread, TaskFrame::kTied, sizeof(TaskFrame), 0,
                                      task.routine);
    __kmpc_omp_task_begin_if0(&kOwnIdent, thread, host_task);
  }
  task.routine(thread, task.frame());
  if (task.has_destructors) task.frame()->destructors(thread, task.frame());
  if (host_task) __kmpc_omp_task_complete_if0(&kOwnIdent, thread, host_task);
  current_runner = outer;
}

int TaskRunner::enterDirective() {
  if (inside_host_task_) slotOf(task_->routine).store(task_->routine, std::memory_order_relaxed);
  return task_->default_device;
}

}  // namespace ferry::runtime
