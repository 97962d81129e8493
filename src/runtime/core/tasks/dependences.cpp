#include "runtime/core/tasks/dependences.h"

#include <algorithm>
#include <functional>

namespace ferry::runtime {
namespace {

constexpr size_t kRecordsWorthForgetting = 1024;

void follow(Task& task, std::span<const TaskHandle> predecessors) {
  for (const TaskHandle& predecessor : predecessors) {
    if (!predecessor.pending() || predecessor.task == &task) continue;
    std::vector<Task*>& successors = predecessor.task->successors;
    if (!successors.empty() && successors.back() == &task) continue;
    successors.push_back(&task);
    task.waiting_for++;
  }
}

// Running `mutexinoutset` tasks in the order of their creation is one way to keep them apart.
uint8_t simplified(uint8_t kind) {
  return kind == Dependence::kIn || kind == Dependence::kInOutSet ? kind : Dependence::kInOut;
}

}  // namespace

void DependenceTable::visit(Task& task, std::span<const Dependence> dependences, bool record) {
  if (dependences.empty()) return;
  if (records_.size() > 2 * size_after_forgetting_ + kRecordsWorthForgetting) forgetFinished();
  if (all_memory_named_) visitAddress(task, 0, Dependence::kInOut, false);
  for (const Dependence& dependence : dependences) {
    if (dependence.kind & Dependence::kAllMemory) {
      for (const auto& [key, other] : records_)
        if (key.parent == task.parent) follow(task, other.latest);
      visitAddress(task, 0, Dependence::kInOut, record);
      all_memory_named_ |= record;
    } else if (dependence.address != 0) {
      visitAddress(task, dependence.address, simplified(dependence.kind), record);
    }
  }
}

void DependenceTable::visitAddress(Task& task, uintptr_t address, uint8_t kind, bool record) {
  Key key{task.parent, address};
  auto found = record ? records_.try_emplace(key).first : records_.find(key);
  if (found == records_.end()) return;
  Record& known = found->second;
  bool joins = kind == known.kind && kind != Dependence::kInOut;
  follow(task, joins ? known.before : known.latest);
  if (!record) return;

  if (!joins) {
    known.before.swap(known.latest);
    known.latest.clear();
    known.kind = kind;
  } else if (known.latest.size() == known.latest.capacity()) {
    std::erase_if(known.latest, std::not_fn(&TaskHandle::pending));
    known.latest.reserve(2 * known.latest.size());
  }
  known.latest.push_back({&task, task.serial});
}

void DependenceTable::forgetFinished() {
  std::erase_if(records_, [](const auto& record) {
    return std::ranges::none_of(record.second.latest, &TaskHandle::pending);
  });
  size_after_forgetting_ = records_.size();
}

}  // namespace ferry::runtime
