// The part of libomp's tasking interface that compilers and Ferry call.
#pragma once

#include <cstddef>
#include <cstdint>

#include "abi/offload.h"

namespace ferry::runtime {

struct TaskFrame;
using TaskRoutine = int32_t (*)(int32_t thread, TaskFrame* frame);

// kmp_task_t. The compiler keeps the task's private variables after it.
struct TaskFrame {
  static constexpr int32_t kTied = 0x1;
  static constexpr int32_t kHasDestructors = 0x8;
  static constexpr int32_t kDetachable = 0x40;

  void* shared;
  TaskRoutine routine;
  int32_t part;
  TaskRoutine destructors;
  void* priority;
};

// kmp_depend_info
struct Dependence {
  static constexpr uint8_t kIn = 0x1;
  static constexpr uint8_t kInOut = 0x3;
  static constexpr uint8_t kMutexInOutSet = 0x4;
  static constexpr uint8_t kInOutSet = 0x8;
  static constexpr uint8_t kAllMemory = 0x80;

  uintptr_t address;
  size_t bytes;
  uint8_t kind;
};

extern "C" {
void __kmpc_omp_taskwait_deps_51(const abi::Ident* ident, int32_t thread, int32_t count,
                                 Dependence* dependences, int32_t unaliased_count,
                                 Dependence* unaliased, int32_t nowait);
int32_t __kmpc_global_thread_num(const abi::Ident* ident);
TaskFrame* __kmpc_omp_task_alloc(const abi::Ident* ident, int32_t thread, int32_t flags,
                                 size_t frame_bytes, size_t shared_bytes, TaskRoutine routine);
void __kmpc_omp_task_begin_if0(const abi::Ident* ident, int32_t thread, TaskFrame* frame);
void __kmpc_omp_task_complete_if0(const abi::Ident* ident, int32_t thread, TaskFrame* frame);
void* __kmpc_task_allow_completion_event(const abi::Ident* ident, int32_t thread, TaskFrame* frame);
// An address inside the calling thread's current task, which serves to tell tasks apart.
void** __kmpc_omp_get_target_async_handle_ptr(int32_t thread);
void omp_fulfill_event(void* event);
int omp_get_level();
int omp_get_num_teams();
int omp_get_num_threads();
int omp_in_explicit_task();
int omp_in_final();

// Ferry defines these too; FERRY_ORIGINAL reaches libomp's.
[[gnu::visibility("default")]] int32_t __kmpc_omp_task(const abi::Ident* ident, int32_t thread,
                                                       TaskFrame* frame);
[[gnu::visibility("default")]] int32_t __kmpc_omp_task_with_deps(
    const abi::Ident* ident, int32_t thread, TaskFrame* frame, int32_t count,
    Dependence* dependences, int32_t unaliased_count, Dependence* unaliased);
}

// For the tasks that Ferry makes itself.
inline constexpr abi::Ident kOwnIdent{.reserved = {0, 2, 0, 0}, .place = ";unknown;unknown;0;0;;"};

}  // namespace ferry::runtime
