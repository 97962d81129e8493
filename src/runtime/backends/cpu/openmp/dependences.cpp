// The order that depend clauses put on sibling tasks. Tasks with mutexinoutset or inoutset count
// as writers: running them in the order they were made is one of the orders that OpenMP allows.
#include <unordered_map>
#include <utility>

#include "runtime/backends/cpu/openmp/task.h"

namespace ferry::backends::cpu {
namespace {

constexpr uint8_t kIn = 0x01, kAllMemory = 0x80;

// Holds a reference to each of its tasks.
class Users {
 public:
  Users() = default;
  Users(const Users&) = delete;
  Users& operator=(const Users&) = delete;
  ~Users() { clear(); }

  void add(Task& task) {
    if (tasks_.size() == tasks_.capacity()) dropFinished();
    task.references++;
    tasks_.push_back(&task);
  }

  void precede(Task& successor) const {
    for (Task* task : tasks_) {
      if (task->done || task == &successor) continue;
      task->successors.push_back(&successor);
      successor.blockers++;
    }
  }

  void clear() {
    for (Task* task : std::exchange(tasks_, {})) releaseTask(*task);
  }

 private:
  void dropFinished() {
    std::erase_if(tasks_, [](Task* task) {
      bool done = task->done;
      if (done) releaseTask(*task);
      return done;
    });
  }

  std::vector<Task*> tasks_;
};

struct Location {
  Users writer;
  Users readers;  // since that writer

  void read(Task& task) {
    writer.precede(task);
    readers.add(task);
  }

  void write(Task& task) {
    for (Users* users : {&writer, &readers}) {
      users->precede(task);
      users->clear();
    }
    writer.add(task);
  }
};

}  // namespace

struct DependenceTable {
  Location all_memory;  // every task with a dependence reads it, and omp_all_memory writes it
  std::unordered_map<uintptr_t, Location> locations;
};

void addDependences(Task& task, std::span<const Dependence> dependences) {
  if (dependences.empty()) return;
  DependenceTable*& table = task.parent->dependences;
  if (!table) table = new DependenceTable;
  table->all_memory.read(task);
  for (const Dependence& dependence : dependences) {
    if (dependence.kind & kAllMemory)
      table->all_memory.write(task);
    else if (dependence.kind == kIn)
      table->locations[dependence.address].read(task);
    else
      table->locations[dependence.address].write(task);
  }
}

void forgetDependences(Task& parent) { delete std::exchange(parent.dependences, nullptr); }

}  // namespace ferry::backends::cpu
