// Target tasks among the host's own: see target_tasks.cpp. `thread` is libomp's number for the
// caller.
#pragma once

#include <optional>
#include <span>

#include "runtime/core/tasks/task.h"

namespace ferry::runtime::tasks {

struct TaskLayout {
  int32_t flags = TaskFrame::kTied;
  size_t frame_bytes = sizeof(TaskFrame);
  size_t shared_bytes = 0;
  TaskRoutine routine = nullptr;
};

// A task for the caller to fill in and hand to __kmpc_omp_task or __kmpc_omp_task_with_deps.
TaskFrame* createTargetTask(const abi::Ident* ident, int32_t thread, const TaskLayout& layout);
bool isTargetTask(const TaskFrame& frame);
void submitTargetTask(int32_t thread, TaskFrame& frame, std::span<const Dependence> dependences);

// For a host task that is about to go to libomp: a further dependence that it must have, if it has
// to wait for target tasks.
std::optional<Dependence> orderHostTask(int32_t thread, std::span<const Dependence> dependences);

// Each of these goes with libomp's part of the same construct.
void beforeTaskwait(int32_t thread);
void afterTaskwait(int32_t thread);
void afterDependenceWait(int32_t thread, std::span<const Dependence> dependences);
void atBarrier(int32_t thread);
void taskgroupBegins();
void taskgroupReduces();
void taskgroupEnded();
// For reduction(task, ...), whose taskgroup libomp keeps to itself.
void taskReductionBegins();
void taskReductionEnded();

// Before the program or a library goes away.
void finishAll();

}  // namespace ferry::runtime::tasks
