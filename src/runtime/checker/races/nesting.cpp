#include "runtime/checker/races/nesting.h"

#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <utility>

#include "runtime/checker/launch.h"

namespace ferry::checker::nesting {
namespace {

using abi::check::Step;
using strands::Node;

struct Task {
  Thread creator;  // but with the task's own node
  uint64_t flags;
};

struct Started {
  ForkSafe<> mutex;
  std::deque<Task> tasks;                                   // numbered from 1
  std::map<std::pair<uint32_t, uint32_t>, Thread> regions;  // open ones, by team and forker
};

void setAside(Thread& thread) { thread.interrupted = new Thread(thread); }

void resume(Thread& thread) {
  if (std::unique_ptr<Thread> interrupted{thread.interrupted}) thread = *interrupted;
}

void enterNode(Thread& thread, Node* node) {
  thread.node = thread.loop_node = node;
  thread.nested_iteration = 0;
  if (!node) thread.suspensions++;
}

// Whoever it has waited for may have taken locks, and so know of more.
void learnFromTree(Thread& thread) {
  if (!thread.node) return;
  thread.horizon.widen({thread.node->root->horizon_time, thread.node->root->horizon_locks});
  thread.after_acquire |= thread.node->root->after_acquire;
}

// Null if its children are not to be followed.
Node* nodeForChildren(Thread& thread) {
  if (currentLaunch().label == 0 || thread.suspensions >= Thread::kLost / 2) return nullptr;
  if (!thread.node) return thread.node = strands::addRoot();
  if (thread.nested_iteration == 0) return thread.node;
  Node* iteration = strands::addChild(*thread.node, Node::Kind::Task, thread.nested_iteration);
  if (!iteration) return nullptr;
  strands::waitFor(*thread.node, *iteration, true);
  thread.nested_iteration = 0;
  return thread.node = iteration;
}

void* numberSlot(Address task) {
  return reinterpret_cast<void*>(task + abi::check::kTaskNumberOffset);
}

// The tasks of a team of one cannot run at the same time. They get no number, and are not checked.
uint32_t spawn(Thread& thread, uint64_t flags) {
  using namespace abi::check;
  thread.has_spawned = false;
  bool is_loop = flags & kTaskIsLoop, at_once = (flags & kTaskRunsAtOnce) || thread.in_final_task;
  if (thread.depth == 0 || thread.alone || (is_loop && at_once)) return 0;
  Node* parent = nodeForChildren(thread);
  Node* node = parent ? strands::addChild(*parent, is_loop ? Node::Kind::Region : Node::Kind::Task)
                      : nullptr;
  if (!node) return 0;
  if (at_once) strands::waitFor(*parent, *node, false);
  thread.has_spawned = true;

  Task task{thread, flags};
  enterNode(task.creator, node);
  task.creator.held_locks = 0;
  task.creator.in_final_task |= (flags & kTaskIsFinal) != 0;
  task.creator.whole_chunks = (flags & kTaskHasGrain) != 0;
  auto& started = lasting<Started>();
  std::scoped_lock lock(started.mutex);
  started.tasks.push_back(task);
  return started.tasks.size();
}

void beginTask(Thread& thread, uint32_t number) {
  setAside(thread);
  auto& started = lasting<Started>();
  std::unique_lock lock(started.mutex);
  if (number == 0 || number > started.tasks.size()) {
    thread.alone = true;
    return enterNode(thread, nullptr);
  }
  Task task = started.tasks[number - 1];
  lock.unlock();
  thread.become(task.creator);
  if (task.flags & abi::check::kTaskIsLoop) enterNode(thread, strands::addMember(*thread.node, 0));
  learnFromTree(thread);
}

std::span<const Dependence> dependencesAt(uint64_t list, uint64_t count) {
  return {reinterpret_cast<const Dependence*>(list), count};
}

}  // namespace

void forgetAll() {
  auto& started = lasting<Started>();
  std::scoped_lock lock(started.mutex);
  started.tasks.clear();
  started.regions.clear();
  strands::forgetAll();
}

void fork(Thread& thread, std::optional<uint32_t> number) {
  Node* parent = nodeForChildren(thread);
  Node* region = parent ? strands::addChild(*parent, Node::Kind::Region) : nullptr;
  if (region) strands::waitFor(*parent, *region, true);
  bool alone = std::exchange(thread.requested_threads, 0) == 1;
  setAside(thread);
  enterNode(thread, region);
  thread.alone = alone;
  thread.in_final_task = thread.whole_chunks = false;
  thread.loop = 0;
  if (++thread.depth == 2 && number) {
    auto& started = lasting<Started>();
    std::scoped_lock lock(started.mutex);
    started.regions[{thread.team, *number}] = thread;
    thread.interrupted->forked_as = number;
  }
  thread.forking = true;
}

void join(Thread& thread) {
  resume(thread);
  learnFromTree(thread);
  if (std::optional<uint32_t> number = std::exchange(thread.forked_as, std::nullopt)) {
    auto& started = lasting<Started>();
    std::scoped_lock lock(started.mutex);
    started.regions.erase({thread.team, *number});
  }
}

void beginMember(Thread& thread, bool forked, uint32_t team, std::optional<uint32_t> forker) {
  setAside(thread);
  if (!forked) {
    auto& started = lasting<Started>();
    std::scoped_lock lock(started.mutex);
    auto region = forker ? started.regions.find({team, *forker}) : started.regions.end();
    if (region == started.regions.end()) {
      thread.depth = 2;
      thread.suspensions = Thread::kLost;
      thread.node = nullptr;
    } else {
      thread.become(region->second);
    }
  }
  enterNode(thread, thread.node ? strands::addMember(*thread.node, 0) : nullptr);
}

void endMember(Thread& thread) { resume(thread); }

void barrier(Thread& thread) {
  Node* before = thread.loop_node;
  if (!before || before->kind != Node::Kind::Member) return;
  enterNode(thread, strands::addMember(*before->origin.node, before->phase + 1));
  if (thread.node) thread.node->own_variables = before->own_variables;
  learnFromTree(thread);
}

void beginIteration(Thread& thread, uint64_t iteration) {
  if (!thread.loop_node || thread.loop_node->kind != Node::Kind::Member) return;
  thread.node = thread.loop_node;
  thread.nested_iteration = static_cast<uint32_t>(iteration) + 1;
}

void endLoop(Thread& thread) {
  thread.node = thread.loop_node;
  thread.nested_iteration = 0;
}

void addVariable(const Thread& thread, Range variable) {
  if (thread.node && thread.node->kind == Node::Kind::Member && thread.nested_iteration == 0)
    thread.node->own_variables.push_back(variable);
}

void takeTaskStep(Thread& thread, Step step, uint64_t first, uint64_t second) {
  uint32_t number = 0;
  switch (step) {
    case Step::Spawn:
      number = spawn(thread, second);
      std::memcpy(numberSlot(first), &number, sizeof number);
      return;
    case Step::TaskBegins:
      std::memcpy(&number, numberSlot(first), sizeof number);
      return beginTask(thread, number);
    case Step::TaskEnds: return resume(thread);
    case Step::TaskIteration:
      if (!thread.whole_chunks) beginIteration(thread, first);
      return;
    default: break;
  }
  if (!thread.node || thread.node->kind == Node::Kind::Region) return;
  switch (step) {
    case Step::Depends:
      if (thread.has_spawned) strands::addDependences(*thread.node, dependencesAt(first, second));
      return;
    case Step::TaskgroupBegins:
      if (Node* parent = nodeForChildren(thread)) strands::beginTaskgroup(*parent);
      return;
    case Step::TaskgroupEnded: strands::endTaskgroup(*thread.node); break;
    case Step::WaitedForChildren: strands::waitForChildren(*thread.node); break;
    default: strands::waitForDependences(*thread.node, dependencesAt(first, second));
  }
  learnFromTree(thread);
}

}  // namespace ferry::checker::nesting
