// A node in the graph of deferred work.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/core/tasks/libomp.h"

namespace ferry::runtime {

// The task that created a node. Dependences hold only among the children of one task.
using Parent = const void*;

// Nodes are reused and never freed. A node with no routine is a marker: it finishes as soon as all
// that it waits for has.
struct Task {
  struct alignas(64) CacheLine {
    std::byte bytes[64];
  };

  // Set by the creator, before it submits the task.
  TaskRoutine routine = nullptr;
  bool has_destructors = false;
  int default_device = 0;
  Parent parent = nullptr;
  std::vector<CacheLine> memory;  // a line that points back here, the frame, then what is shared
  std::vector<std::vector<uintptr_t>> descriptors;  // see kept_descriptors.h
  bool may_be_deferred = true;  // not if it names descriptors on its creator's stack

  // The scheduler's, under its lock.
  uint64_t serial = 0;  // goes up when it finishes
  uint32_t waiting_for = 0;
  uint32_t queued_ahead = 0;  // how many of those are in the queue of the chain `counted_by`
  uint64_t counted_by = 0;
  bool issued = false;
  std::vector<Task*> successors;
  Task* group = nullptr;  // a marker that waits for this task
  void* event = nullptr;  // of a marker: libomp's, to fulfil
  bool awaited = false;   // of a marker: a thread is blocked on it

  TaskFrame* frame() { return reinterpret_cast<TaskFrame*>(&memory[1]); }
  static Task*& ownerOf(TaskFrame* frame) { return reinterpret_cast<Task**>(frame)[-1]; }
};

// Names one use of a node. Ask it only under the scheduler's lock.
struct TaskHandle {
  Task* task = nullptr;
  uint64_t serial = 0;

  bool pending() const { return task && task->serial == serial; }
};

}  // namespace ferry::runtime
