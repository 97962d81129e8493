// Waking a thread costs the host more than a small kernel does, so a task is normally just left in
// the ready list. While tasks keep coming, one worker naps and looks at that list every few tens of
// microseconds; if the host gets to a `taskwait` first, it runs the tasks itself.
//
// On a device with a real queue, a routine returns when its kernel is queued. A successor that
// waits for nothing else is then issued behind it by the same thread, and the whole chain is waited
// for once.
#include "runtime/core/tasks/scheduler.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "runtime/core/fatal.h"

namespace ferry::runtime {
namespace {

constexpr unsigned kMostWorkers = 16;
constexpr std::chrono::microseconds kNap{25};
constexpr unsigned kIdleNapsBeforeSleep = 50;
// The tasks of a chain finish together, so others that wait for an early one wait this long.
constexpr size_t kLongestChain = 1024;
// A host that is further ahead of the devices than this is slowed, to bound the memory of tasks.
constexpr size_t kMostTasksAhead = 16 << 10;
constexpr int kLongestPauseMilliseconds = 50;
// How far a waiting thread looks into the ready list for work of its own.
constexpr size_t kFurthestLook = 64;

}  // namespace

Scheduler& Scheduler::get() {
  static auto* scheduler = new Scheduler;
  return *scheduler;
}

void Scheduler::startAfreshInChildren() {
  get();  // so that no fork comes while it is being made
  pthread_atfork(nullptr, nullptr, [] {
    new (&get()) Scheduler;
    unfinished_tasks = 0;
  });
}

Task& Scheduler::create(TaskHandle group) {
  Lock lock(mutex_);
  if (unfinished_tasks.load(std::memory_order_relaxed) > kMostTasksAhead &&
      submitted_ >= next_pause_)
    letWorkersCatchUp(lock);
  Task& task = newNode(nullptr);
  if (group.pending()) {
    task.group = group.task;
    task.group->waiting_for++;
  }
  return task;
}

TaskHandle Scheduler::openGroup(Task& first_member, void* event) {
  Lock lock(mutex_);
  Task& group = newNode(nullptr);
  group.event = event;
  first_member.group = &group;
  return {&group, group.serial};
}

void Scheduler::submit(Task& task, std::span<const Dependence> dependences, bool held) {
  Lock lock(mutex_);
  unfinished_tasks.store(unfinished_tasks.load(std::memory_order_relaxed) + 1,
                         std::memory_order_relaxed);
  submitted_++;
  dependences_.orderAndRecord(task, dependences);
  if (held || --task.waiting_for != 0) return;
  ready_.push_back(&task);
  summonWorker(eager_.load(std::memory_order_relaxed));
}

void Scheduler::release(Task& task) {
  Lock lock(mutex_);
  if (--task.waiting_for != 0) return;
  ready_.push_back(&task);
  summonWorker(true);
}

Task* Scheduler::watch(Parent parent, std::span<const Dependence> dependences) {
  Lock lock(mutex_);
  Task& marker = newNode(parent);
  dependences_.order(marker, dependences);
  if (marker.waiting_for > 1) return &marker;
  spare_nodes_.push_back(&marker);
  return nullptr;
}

void Scheduler::fulfilWhenDone(Task& marker, void* event) {
  Lock lock(mutex_);
  marker.event = event;
  std::vector<void*> events;
  predecessorFinished(marker, events);
  fulfil(lock, events);
}

void Scheduler::help(Parent parent) {
  Lock lock(mutex_);
  runReady(lock, [&](const Task& task) { return task.parent == parent; });
}

void Scheduler::waitForGroup(TaskHandle group) {
  Lock lock(mutex_);
  while (group.pending())
    if (!runReady(lock,
                  [&](const Task& task) { return group.pending() && task.group == group.task; }))
      block(lock, group);
}

void Scheduler::waitForPredecessors(Parent parent, std::span<const Dependence> dependences) {
  Lock lock(mutex_);
  Task& marker = newNode(parent);
  TaskHandle handle{&marker, marker.serial};
  dependences_.order(marker, dependences);
  std::vector<void*> no_events;
  predecessorFinished(marker, no_events);
  auto precedes = [&](const Task& task) {
    return handle.pending() && std::ranges::count(task.successors, &marker) != 0;
  };
  while (handle.pending())
    if (!runReady(lock, precedes)) block(lock, handle);
}

void Scheduler::drain() {
  Lock lock(mutex_);
  auto running = [&] { return spare_executors_.size() != executors_.size(); };
  while (runReady(lock, [](const Task&) { return true; }) || running())
    if (running()) work_finished_.wait_for(lock, std::chrono::milliseconds(1));
}

// It starts out waiting for one thing, which is its creator.
Task& Scheduler::newNode(Parent parent) {
  if (spare_nodes_.empty()) spare_nodes_.push_back(&nodes_.emplace_back());
  Task& node = *spare_nodes_.back();
  spare_nodes_.pop_back();
  node.routine = nullptr;
  node.parent = parent;
  node.waiting_for = 1;
  node.counted_by = 0;
  node.group = nullptr;
  node.event = nullptr;
  node.awaited = false;
  return node;
}

void Scheduler::predecessorFinished(Task& task, std::vector<void*>& events) {
  if (--task.waiting_for != 0) return;
  if (!task.routine)
    finish(task, events);
  else if (!task.issued)
    ready_.push_back(&task);
}

void Scheduler::finish(Task& task, std::vector<void*>& events) {
  task.serial++;
  task.issued = false;
  if (task.routine)
    unfinished_tasks.store(unfinished_tasks.load(std::memory_order_relaxed) - 1,
                           std::memory_order_release);
  if (task.event) events.push_back(task.event);
  if (task.awaited) work_finished_.notify_all();
  for (Task* successor : task.successors) predecessorFinished(*successor, events);
  task.successors.clear();
  if (task.group) predecessorFinished(*task.group, events);
  spare_nodes_.push_back(&task);
}

void Scheduler::fulfil(Lock& lock, std::vector<void*>& events) {
  if (events.empty()) return;
  lock.unlock();
  for (void* event : events) omp_fulfill_event(event);
  events.clear();
  lock.lock();
}

// Runs ready tasks for as long as there is one that is wanted. False if there was none.
template <typename Wanted>
bool Scheduler::runReady(Lock& lock, Wanted wanted) {
  Executor* executor = nullptr;
  while (true) {
    auto first = ready_.begin() + static_cast<ptrdiff_t>(first_ready_);
    auto last = first + std::min<ptrdiff_t>(ready_.end() - first, kFurthestLook);
    auto found = std::find_if(first, last, [&](const Task* task) { return wanted(*task); });
    if (found == last) break;
    std::rotate(first, found, found + 1);
    Task& task = **first;
    if (2 * ++first_ready_ >= ready_.size()) {
      ready_.erase(ready_.begin(), first + 1);
      first_ready_ = 0;
    }
    if (!ready_.empty()) summonWorker(eager_.load(std::memory_order_relaxed));

    if (!executor) {
      if (spare_executors_.empty()) spare_executors_.push_back(&executors_.emplace_back());
      executor = spare_executors_.back();
      spare_executors_.pop_back();
    }
    runChain(lock, *executor, task);
  }
  if (executor) spare_executors_.push_back(executor);
  if (executor && !ready_.empty()) summonWorker(false);
  return executor != nullptr;
}

void Scheduler::runChain(Lock& lock, Executor& executor, Task& first) {
  Backlog& backlog = executor.runner.backlog();
  uint64_t chain = ++chains_;
  for (Task* task = &first; task;) {
    task->issued = true;
    executor.queued.push_back(task);
    lock.unlock();
    executor.runner.run(*task);
    lock.lock();
    bool may_go_on = !backlog.empty() && executor.queued.size() < kLongestChain;
    task = may_go_on ? nextInChain(*task, chain) : nullptr;
  }
  if (!backlog.empty()) {
    lock.unlock();
    backlog.settle();
    lock.lock();
  }
  for (Task* task : executor.queued) finish(*task, executor.events);
  executor.queued.clear();
  fulfil(lock, executor.events);
}

// The successor to queue behind `last`. Null where the chain forks, since the branches should run
// side by side, and where the host wants to hear that `last` is done.
Task* Scheduler::nextInChain(Task& last, uint64_t chain) {
  Task* next = nullptr;
  for (Task* successor : last.successors) {
    if (successor->counted_by != chain) successor->queued_ahead = 0;
    successor->counted_by = chain;
    if (++successor->queued_ahead != successor->waiting_for && successor->routine) continue;
    if (next || !successor->routine) return nullptr;
    next = successor;
  }
  return next && TaskRunner::callsRuntime(next->routine) ? next : nullptr;
}

void Scheduler::block(Lock& lock, TaskHandle marker) {
  if (!ready_.empty()) summonWorker(true);
  marker.task->awaited = true;
  work_finished_.wait(lock);
}

// It never waits for long, since the tasks may be waiting for this very thread.
void Scheduler::letWorkersCatchUp(Lock& lock) {
  for (int waited = 0; waited < kLongestPauseMilliseconds && unfinished_tasks > kMostTasksAhead;
       waited++)
    work_finished_.wait_for(lock, std::chrono::milliseconds(1));
  next_pause_ = submitted_ + kLongestChain;
}

// Sees to it that a worker will look at the ready list: at once, or after a nap.
void Scheduler::summonWorker(bool now) {
  if (napping_ != 0 && !now) return;
  if (napping_ + sleeping_ != 0) return work_arrived_.notify_one();
  if (workers_ == kMostWorkers) return;
  std::thread([this] { guarded([this] { work(); }); }).detach();
  workers_++;
  napping_++;  // until it has started
}

void Scheduler::work() {
  pthread_setname_np(pthread_self(), "ferry-tasks");
  Lock lock(mutex_);
  napping_--;
  unsigned idle_naps = 0;
  for (uint64_t seen = submitted_;; seen = submitted_) {
    if (runReady(lock, [](const Task&) { return true; })) idle_naps = 0;
    if (napping_ == 0 && idle_naps < kIdleNapsBeforeSleep) {
      napping_++;
      work_arrived_.wait_for(lock, kNap);
      napping_--;
      idle_naps = submitted_ == seen ? idle_naps + 1 : 0;
    } else {
      sleeping_++;
      work_arrived_.wait(lock);
      sleeping_--;
      idle_naps = 0;
    }
  }
}

}  // namespace ferry::runtime
