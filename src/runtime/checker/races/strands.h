// The order among tasks and nested parallel regions inside a kernel. What one thread unit starts in
// one phase (see threads.h) forms a tree:
//
//   root ---- task ---- task
//        \--- region -- member -- iteration -- task
//                   \-- member
//
// A node counts a step whenever it starts a child or waits for any. Two accesses are compared at
// the lowest node that is above both: by the step at which the earlier one's branch was waited for,
// and the step at which the later one's was started. When in doubt they count as ordered.
#pragma once

#include <atomic>
#include <map>
#include <span>
#include <vector>

#include "runtime/checker/races/tasks.h"

namespace ferry::checker::strands {

struct Node;

// A stretch of one node's code.
struct Strand {
  Node* node = nullptr;
  uint32_t step = 0;
  uint32_t iteration = 0;  // in a member's loop, its number plus one
};

// Only the thread that runs a node changes it, except where a field is atomic.
struct Node {
  enum class Kind {
    Task,    // also a root, and an iteration that has children
    Region,  // a parallel region or a taskloop: its members run side by side
    Member,
  };
  static constexpr uint32_t kNever = UINT32_MAX;

  Kind kind = Kind::Task;
  Node* root = this;
  Strand origin;  // where in its parent it was started
  uint32_t depth = 0;
  uint32_t step = 0;
  // Its parent's steps from which on it is known to be over: itself, and with all its descendants.
  std::atomic<uint32_t> joined_at = kNever;
  std::atomic<uint32_t> all_joined_at = kNever;
  std::vector<Node*> predecessors;  // by `depend`

  std::vector<Node*> children;
  size_t awaited_children = 0;
  std::vector<size_t> taskgroups;  // how many children it had when each began
  struct Users {
    Node* writer = nullptr;
    std::vector<Node*> readers;
  };
  std::map<Address, Users> dependences;  // of its children

  // A member is a new node after each barrier.
  uint32_t phase = 0;
  std::vector<Range> own_variables;  // which its iterations use in turn

  // Of a root: the most that any thread in the tree has learnt from locks and atomics.
  std::atomic<uint64_t> horizon_time = 0;
  std::atomic<uint64_t> horizon_locks = 0;
  std::atomic<bool> after_acquire = false;
};

// When no kernel is running.
void forgetAll();

// These three give null once the kernel has made too many nodes.
Node* addRoot();
Node* addChild(Node& parent, Node::Kind kind, uint32_t iteration = 0);
// Any thread may call it.
Node* addMember(Node& region, uint32_t phase);

void addDependences(Node& parent, std::span<const Dependence> of_last_child);

void waitFor(Node& parent, Node& child, bool with_descendants);
void waitForChildren(Node& parent);
void waitForDependences(Node& parent, std::span<const Dependence> dependences);
void beginTaskgroup(Node& parent);
void endTaskgroup(Node& parent);

// Who two accesses are to each other, if nothing orders them.
enum class Rivals { None, Tasks, TaskAndCreator, Threads, Iterations };

// `earlier` came first in this run.
Rivals compare(Strand earlier, Strand later, Address accessed);

}  // namespace ferry::checker::strands
