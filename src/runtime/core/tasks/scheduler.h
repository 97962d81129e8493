// Runs target tasks: on threads of its own, and on any thread that waits for them.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/core/tasks/dependences.h"
#include "runtime/core/tasks/runner.h"
#include "runtime/core/tasks/task.h"

namespace ferry::runtime {

// Never destroyed. A forked child gets a new one.
class Scheduler {
 public:
  static Scheduler& get();
  // Without taking a lock or creating the scheduler.
  static bool hasWork() { return unfinished_tasks.load(std::memory_order_acquire) != 0; }

  // A task to fill in and submit. It joins `group` if that is still open.
  Task& create(TaskHandle group);
  // A group for a task that joined none. When all its members have finished it closes, and `event`,
  // if given, is fulfilled.
  TaskHandle openGroup(Task& first_member, void* event);
  // A held task also waits for a call of release().
  void submit(Task& task, std::span<const Dependence> dependences, bool held);
  void release(Task& task);

  // A marker that waits for the unfinished tasks that these dependences name, and for a call of
  // fulfilWhenDone(). Null if there are none.
  Task* watch(Parent parent, std::span<const Dependence> dependences);
  void fulfilWhenDone(Task& marker, void* event);

  // Runs those of the parent's children that can run now.
  void help(Parent parent);
  // Blocks, running only the group's own members meanwhile.
  void waitForGroup(TaskHandle group);
  void waitForPredecessors(Parent parent, std::span<const Dependence> dependences);
  // Blocks until nothing is running and nothing can run.
  void drain();

  // For devices whose queues should be fed without delay.
  void startTasksEagerly() { eager_.store(true, std::memory_order_relaxed); }

 private:
  using Lock = std::unique_lock<std::mutex>;
  // What one thread needs to run tasks.
  struct Executor {
    TaskRunner runner;
    std::vector<Task*> queued;  // issued to the device, and not known to be done
    std::vector<void*> events;
  };

  Scheduler() = default;
  [[gnu::constructor]] static void startAfreshInChildren();
  Task& newNode(Parent parent);
  void predecessorFinished(Task& task, std::vector<void*>& events);
  void finish(Task& task, std::vector<void*>& events);
  void fulfil(Lock& lock, std::vector<void*>& events);

  template <typename Wanted>
  bool runReady(Lock& lock, Wanted wanted);
  void runChain(Lock& lock, Executor& executor, Task& first);
  Task* nextInChain(Task& last, uint64_t chain);
  void block(Lock& lock, TaskHandle marker);

  void letWorkersCatchUp(Lock& lock);
  void summonWorker(bool now);
  void work();

  static inline std::atomic<size_t> unfinished_tasks{0};

  std::mutex mutex_;
  std::deque<Task> nodes_;
  std::vector<Task*> spare_nodes_;
  std::deque<Executor> executors_;
  std::vector<Executor*> spare_executors_;
  DependenceTable dependences_;
  std::vector<Task*> ready_;  // oldest first, from first_ready_
  size_t first_ready_ = 0;
  uint64_t submitted_ = 0;
  uint64_t chains_ = 0;
  uint64_t next_pause_ = 0;  // in tasks submitted

  std::condition_variable work_arrived_;
  std::condition_variable work_finished_;
  unsigned workers_ = 0;
  unsigned napping_ = 0;
  unsigned sleeping_ = 0;
  std::atomic<bool> eager_{false};
};

}  // namespace ferry::runtime
