// libomp's tasking entry points that Ferry stands in front of: those that create target tasks, and
// those that order other work against them.
#include <vector>

#include "abi/fortran_descriptor.h"
#include "runtime/core/controls.h"
#include "runtime/core/export.h"
#include "runtime/core/fatal.h"
#include "runtime/core/host_openmp.h"
#include "runtime/core/runtime.h"
#include "runtime/core/tasks/kept_descriptors.h"
#include "runtime/core/tasks/runner.h"
#include "runtime/core/tasks/target_tasks.h"

namespace ferry::runtime {
namespace {

using Ident = const abi::Ident*;

thread_local std::vector<Dependence> announced;

// The front ends pass no `unaliased` dependences, here or below.
std::span<const Dependence> list(const Dependence* dependences, int32_t count) {
  return {dependences, static_cast<size_t>(count)};
}

}  // namespace

FERRY_EXPORT TaskFrame* __kmpc_omp_target_task_alloc(Ident ident, int32_t thread, int32_t flags,
                                                     size_t frame_bytes, size_t shared_bytes,
                                                     TaskRoutine routine, int64_t device) {
  return guarded([&] {
    // Here, since in a library's constructor no other thread can use the loader.
    if (device == abi::kDefaultDevice) device = defaultDevice();
    if (Runtime::get().namesDevice(device)) Runtime::get().device(device);
    return tasks::createTargetTask(ident, thread, {flags, frame_bytes, shared_bytes, routine});
  });
}

// Flang gives the task of a data directive no dependences, so ferry-fc announces them before it.
FERRY_EXPORT void __ferry_next_task_depends_on(uintptr_t address, int32_t kind) {
  announced.push_back({address, 1, static_cast<uint8_t>(kind)});
}

// `bytes` is 0 for the descriptor of an array, which knows its own size.
FERRY_EXPORT void* __ferry_next_task_keeps(const void* descriptor, size_t bytes, size_t index) {
  if (bytes == 0) bytes = static_cast<const abi::fortran::Descriptor*>(descriptor)->bytes();
  return keepForNextTask({static_cast<const uintptr_t*>(descriptor), bytes / sizeof(uintptr_t)},
                         index);
}

FERRY_EXPORT int32_t __kmpc_omp_task(Ident ident, int32_t thread, TaskFrame* frame) {
  if (!announced.empty()) [[unlikely]] {
    std::vector<Dependence> dependences = std::exchange(announced, {});
    return __kmpc_omp_task_with_deps(ident, thread, frame, std::ssize(dependences),
                                     dependences.data(), 0, nullptr);
  }
  if (!tasks::isTargetTask(*frame)) return FERRY_ORIGINAL(__kmpc_omp_task)(ident, thread, frame);
  guarded([&] { tasks::submitTargetTask(thread, *frame, {}); });
  return 0;
}

FERRY_EXPORT int32_t __kmpc_omp_task_with_deps(Ident ident, int32_t thread, TaskFrame* frame,
                                               int32_t count, Dependence* dependences,
                                               int32_t unaliased_count, Dependence* unaliased) {
  if (tasks::isTargetTask(*frame)) {
    guarded([&] { tasks::submitTargetTask(thread, *frame, list(dependences, count)); });
    return 0;
  }
  std::vector<Dependence> extended;
  if (auto signal =
          guarded([&] { return tasks::orderHostTask(thread, list(dependences, count)); })) {
    extended.assign(dependences, dependences + count);
    extended.push_back(*signal);
    dependences = extended.data();
    count++;
  }
  return FERRY_ORIGINAL(__kmpc_omp_task_with_deps)(ident, thread, frame, count, dependences,
                                                   unaliased_count, unaliased);
}

FERRY_EXPORT int32_t __kmpc_omp_taskwait(Ident ident, int32_t thread) {
  guarded([&] { tasks::beforeTaskwait(thread); });
  int32_t result = FERRY_ORIGINAL(__kmpc_omp_taskwait)(ident, thread);
  guarded([&] { tasks::afterTaskwait(thread); });
  return result;
}

// libomp merges and blanks repeated addresses in the list, which keeps its meaning.
FERRY_EXPORT void __kmpc_omp_taskwait_deps_51(Ident ident, int32_t thread, int32_t count,
                                              Dependence* dependences, int32_t unaliased_count,
                                              Dependence* unaliased, int32_t nowait) {
  FERRY_ORIGINAL(__kmpc_omp_taskwait_deps_51)(ident, thread, count, dependences, unaliased_count,
                                              unaliased, nowait);
  guarded([&] { tasks::afterDependenceWait(thread, list(dependences, count)); });
}

FERRY_EXPORT void __kmpc_omp_wait_deps(Ident ident, int32_t thread, int32_t count,
                                       Dependence* dependences, int32_t unaliased_count,
                                       Dependence* unaliased) {
  __kmpc_omp_taskwait_deps_51(ident, thread, count, dependences, unaliased_count, unaliased, 0);
}

FERRY_EXPORT void __kmpc_barrier(Ident ident, int32_t thread) {
  FERRY_ORIGINAL(__kmpc_barrier)(ident, thread);
  guarded([&] { tasks::atBarrier(thread); });
}

FERRY_EXPORT void __kmpc_taskgroup(Ident ident, int32_t thread) {
  guarded(tasks::taskgroupBegins);
  FERRY_ORIGINAL(__kmpc_taskgroup)(ident, thread);
}

FERRY_EXPORT void __kmpc_end_taskgroup(Ident ident, int32_t thread) {
  FERRY_ORIGINAL(__kmpc_end_taskgroup)(ident, thread);
  guarded(tasks::taskgroupEnded);
}

FERRY_EXPORT void* __kmpc_taskred_init(int32_t thread, int32_t count, void* items) {
  guarded(tasks::taskgroupReduces);
  return FERRY_ORIGINAL(__kmpc_taskred_init)(thread, count, items);
}

FERRY_EXPORT void* __kmpc_taskred_modifier_init(Ident ident, int32_t thread, int32_t worksharing,
                                                int32_t count, void* items) {
  tasks::taskReductionBegins();
  return FERRY_ORIGINAL(__kmpc_taskred_modifier_init)(ident, thread, worksharing, count, items);
}

FERRY_EXPORT void __kmpc_task_reduction_modifier_fini(Ident ident, int32_t thread,
                                                      int32_t worksharing) {
  FERRY_ORIGINAL(__kmpc_task_reduction_modifier_fini)(ident, thread, worksharing);
  tasks::taskReductionEnded();
}

// `target thread_limit` sets this for a run on the host. It must not reach whichever task happens
// to be running a target task for its creator.
FERRY_EXPORT void __kmpc_set_thread_limit(Ident ident, int32_t thread, int32_t limit) {
  TaskRunner* runner = TaskRunner::current();
  if (!runner || runner->insideHostTask())
    FERRY_ORIGINAL(__kmpc_set_thread_limit)(ident, thread, limit);
}

}  // namespace ferry::runtime
