// Which unfinished target tasks a `depend` clause has to wait for.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/core/tasks/task.h"

namespace ferry::runtime {

// Not thread-safe.
class DependenceTable {
 public:
  // Makes `task` a successor of each unfinished sibling that conflicts with it.
  void order(Task& task, std::span<const Dependence> dependences) {
    visit(task, dependences, false);
  }
  // The same, and later siblings will wait for it in turn.
  void orderAndRecord(Task& task, std::span<const Dependence> dependences) {
    visit(task, dependences, true);
  }

 private:
  struct Key {
    Parent parent = nullptr;
    uintptr_t address = 0;  // 0 for omp_all_memory
    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    size_t operator()(const Key& key) const noexcept {
      return key.address ^ reinterpret_cast<uintptr_t>(key.parent) * 31;
    }
  };
  // The tasks that named an address come in sets: one writer, or any number that may run together.
  // Each waits for the whole of the set before.
  struct Record {
    uint8_t kind = Dependence::kInOut;
    std::vector<TaskHandle> latest;
    std::vector<TaskHandle> before;
  };

  void visit(Task& task, std::span<const Dependence> dependences, bool record);
  void visitAddress(Task& task, uintptr_t address, uint8_t kind, bool record);
  void forgetFinished();

  std::unordered_map<Key, Record, KeyHash> records_;
  size_t size_after_forgetting_ = 0;
  bool all_memory_named_ = false;
};

}  // namespace ferry::runtime
