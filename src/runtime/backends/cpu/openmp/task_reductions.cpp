// task_reduction, in_reduction and the task modifier. Each member of the team gets a private copy
// when a task on it first asks, and the end of the task group folds the copies in.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>

#include "runtime/backends/cpu/fatal.h"
#include "runtime/backends/cpu/openmp/entry_points.h"
#include "runtime/backends/cpu/openmp/team.h"

namespace ferry::backends::cpu {
namespace {

// As the front ends lay it out.
struct ReductionItem {
  void* variable;  // takes the result
  void* original;  // what an initialiser sees as omp_orig
  size_t bytes;
  void (*initialize)(void* copy, void* original);
  void (*finalize)(void* copy);
  void (*combine)(void* into, void* copy);
  int32_t flags;
};

}  // namespace

struct TaskReduction {
  ReductionItem item;
  std::vector<std::atomic<void*>> copies;  // by member

  // A task may name the variable by the copy that an enclosing task used.
  bool covers(const void* address) const {
    return address == item.variable || address == item.original ||
           std::ranges::any_of(copies, [&](const void* copy) { return copy == address; });
  }
};

namespace {

void* newCopy(const ReductionItem& item) {
  constexpr size_t kLine = 64;
  void* copy = std::aligned_alloc(kLine, (item.bytes / kLine + 1) * kLine);
  if (!copy) stopProgram(Error("the cpu device has no memory left for a task reduction"));
  std::memset(copy, 0, item.bytes);
  if (item.initialize) item.initialize(copy, item.original ? item.original : item.variable);
  return copy;
}

TaskGroup* declare(Unused, int32_t count, const ReductionItem* items) {
  Thread& thread = currentThread();
  for (const ReductionItem& item : std::span(items, count))
    thread.task->group->reductions.push_back(
        new TaskReduction{item, std::vector<std::atomic<void*>>(thread.team.size)});
  return thread.task->group;
}

void* privateCopy(Unused, TaskGroup* group, void* variable) {
  Thread& thread = currentThread();
  for (group = group ? group : thread.task->group; group; group = group->outer) {
    for (TaskReduction* reduction : group->reductions) {
      if (!reduction->covers(variable)) continue;
      std::atomic<void*>& copy = reduction->copies[thread.number];
      if (!copy) copy = newCopy(reduction->item);
      return copy;
    }
  }
  stopProgram(
      Error("a task's in_reduction clause names a variable that no enclosing construct "
            "reduces; add it to a task_reduction clause"));
}

// With the task modifier, each member's tasks reduce into that member's own private variable.
TaskGroup* beginModifier(Place, Unused, int32_t /*is_worksharing*/, int32_t count,
                         const ReductionItem* items) {
  beginTaskGroup(currentThread());
  return declare(0, count, items);
}

void endModifier(Place, Unused) { endTaskGroup(currentThread()); }

}  // namespace

void finishReductions(TaskGroup& group) {
  for (TaskReduction* reduction : group.reductions) {
    const ReductionItem& item = reduction->item;
    for (void* copy : reduction->copies) {
      if (!copy) continue;
      item.combine(item.variable, copy);
      if (item.finalize) item.finalize(copy);
      std::free(copy);
    }
    delete reduction;
  }
}

EntryPoints taskReductionEntryPoints() {
  return {{"__kmpc_taskred_init", declare},
          {"__kmpc_task_reduction_get_th_data", privateCopy},
          {"__kmpc_taskred_modifier_init", beginModifier},
          {"__kmpc_task_reduction_modifier_fini", endModifier}};
}

}  // namespace ferry::backends::cpu
