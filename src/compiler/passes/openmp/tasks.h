// A task is allocated by one call, has its variables filled in, and is started by another.
#pragma once

#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes::openmp {

class TaskSpawn : public CallView<TaskSpawn> {
 public:
  static constexpr Entry kEntries[] = {Entry::Spawn, Entry::SpawnAfter, Entry::SpawnUndeferred,
                                       Entry::Taskloop};
  using CallView::CallView;

  // The call of a Task, unless an untied task is putting itself back in the queue.
  llvm::Value* task() const { return operand(2); }
  bool isLoop() const { return entry() == Entry::Taskloop; }

  // The clauses of a taskloop.
  llvm::Value* condition() const { return operand(3); }
  llvm::Value* noGroup() const { return operand(7); }
  llvm::Value* hasGrain() const { return operand(8); }
  // The function that gives each of its tasks a copy of the first one's variables, or null.
  llvm::Function* copier() const { return functionAt(call().arg_size() - 1); }
};

class Task : public CallView<Task> {
 public:
  static constexpr Entry kEntries[] = {Entry::NewTask, Entry::NewTargetTask};
  using CallView::CallView;

  bool isTarget() const { return entry() == Entry::NewTargetTask; }
  llvm::Value* flags() const { return operand(2); }
  void addFlag(uint64_t flag) const {
    const llvm::APInt& bits = llvm::cast<llvm::ConstantInt>(flags())->getValue();
    call().setArgOperand(2, llvm::ConstantInt::get(flags()->getType(), bits | flag));
  }
  bool isUntied() const {
    const auto* bits = llvm::dyn_cast<llvm::ConstantInt>(flags());
    return bits && (bits->getZExtValue() & 1) == 0;
  }
  llvm::Value* bytes() const { return operand(3); }  // with its private variables
  llvm::Value* sharedBytes() const { return operand(4); }
  // It takes a thread's number and the task.
  llvm::Function* body() const { return functionAt(5); }

  std::vector<TaskSpawn> spawns() const {
    std::vector<TaskSpawn> found;
    for (llvm::User* user : call().users())
      if (TaskSpawn::is(*user)) found.emplace_back(*user);
    return found;
  }
  bool isLoop() const { return llvm::any_of(spawns(), std::mem_fn(&TaskSpawn::isLoop)); }
};

// The `depend` clauses of a task or a taskwait.
class Dependences : public CallView<Dependences> {
 public:
  static constexpr Entry kEntries[] = {Entry::SpawnAfter, Entry::TaskwaitFor};
  using CallView::CallView;

  llvm::Value* count() const { return operand(first()); }
  llvm::Value* list() const { return operand(first() + 1); }

 private:
  unsigned first() const { return entry() == Entry::SpawnAfter ? 3 : 2; }
};

}  // namespace ferry::passes::openmp
