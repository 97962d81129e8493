#include "runtime/checker/races/strands.h"

#include <algorithm>
#include <deque>
#include <set>

namespace ferry::checker::strands {
namespace {

constexpr size_t kMostNodes = 1 << 18;
// These bound the work for one access.
constexpr uint32_t kLongestClimb = 64;
constexpr size_t kLongestSearch = 256;

constexpr uint8_t kIn = 1, kAllMemory = 0x80;

struct Forest {
  ForkSafe<> mutex;
  std::deque<Node> nodes;
  std::atomic<bool> full = false;
};

Node* addNode(Node::Kind kind, Strand origin) {
  auto& forest = lasting<Forest>();
  std::scoped_lock lock(forest.mutex);
  if (forest.nodes.size() == kMostNodes) {
    forest.full = true;
    return nullptr;
  }
  Node& node = forest.nodes.emplace_back();
  node.kind = kind;
  node.origin = origin;
  if (origin.node) {
    node.root = origin.node->root;
    node.depth = origin.node->depth + 1;
  }
  return &node;
}

// Every kind but `in` counts as `inout`, which orders more than `inoutset` does, and never less.
// `omp_all_memory` is filed under address 0.
std::vector<Node*> predecessorsOf(Node& parent, std::span<const Dependence> dependences) {
  std::vector<Node*> found;
  auto add = [&](const Node::Users& users, bool readers_too) {
    if (users.writer) found.push_back(users.writer);
    if (readers_too) found.insert(found.end(), users.readers.begin(), users.readers.end());
  };
  add(parent.dependences[0], false);
  for (const Dependence& dependence : dependences) {
    if (dependence.flags & kAllMemory)
      for (const auto& [address, users] : parent.dependences) add(users, true);
    else
      add(parent.dependences[dependence.address], dependence.flags != kIn);
  }
  return found;
}

void markJoined(Node& child, uint32_t step) {
  for (std::vector<Node*> left = {&child}; !left.empty();) {
    Node& node = *left.back();
    left.pop_back();
    if (node.joined_at != Node::kNever) continue;
    node.joined_at = step;
    left.insert(left.end(), node.predecessors.begin(), node.predecessors.end());
  }
}

bool mayDependOn(const Node& later, const Node& earlier) {
  std::vector<const Node*> left = {&later};
  std::set<const Node*> seen;
  while (!left.empty() && seen.size() < kLongestSearch) {
    const Node* node = left.back();
    left.pop_back();
    for (const Node* predecessor : node->predecessors) {
      if (predecessor == &earlier || seen.size() >= kLongestSearch) return true;
      if (predecessor->origin.step > earlier.origin.step && seen.insert(predecessor).second)
        left.push_back(predecessor);
    }
  }
  return !left.empty();
}

// A strand as it is seen from further and further up.
struct Branch {
  Strand place;
  const Node* child = nullptr;  // the one that it came up through
  bool ends_with_child = true;

  void climbToStart() {
    child = place.node;
    place = child->origin;
  }
  void climbToEnd() {
    ends_with_child = place.step != Node::kNever;
    climbToStart();
    place.step = std::min(ends_with_child ? child->joined_at.load() : Node::kNever,
                          child->all_joined_at.load());
  }
};

Rivals compareBranches(const Branch& earlier, const Branch& later, Address accessed) {
  const Node& above = *later.place.node;
  if (above.kind == Node::Kind::Region) {
    bool side_by_side = earlier.child && later.child && later.child->kind == Node::Kind::Member &&
                        earlier.child->phase == later.child->phase;
    return side_by_side ? Rivals::Threads : Rivals::None;
  }
  uint32_t one = earlier.place.iteration, other = later.place.iteration;
  if (one != 0 && other != 0 && one != other) {
    auto holds = [&](Range variable) { return variable.contains(accessed); };
    return std::ranges::any_of(above.own_variables, holds) ? Rivals::None : Rivals::Iterations;
  }
  if (earlier.place.step <= later.place.step) return Rivals::None;
  auto is_task = [](const Node* child) { return child && child->kind == Node::Kind::Task; };
  if (!is_task(earlier.child) || !is_task(later.child)) return Rivals::TaskAndCreator;
  // The runtime may run `mutexinoutset` tasks in either order.
  bool depends = earlier.child->origin.step < later.child->origin.step
                     ? mayDependOn(*later.child, *earlier.child)
                     : mayDependOn(*earlier.child, *later.child);
  return depends && earlier.ends_with_child ? Rivals::None : Rivals::Tasks;
}

}  // namespace

void forgetAll() {
  auto& forest = lasting<Forest>();
  std::scoped_lock lock(forest.mutex);
  forest.nodes.clear();
  forest.full = false;
}

Node* addRoot() { return addNode(Node::Kind::Task, {}); }

Node* addChild(Node& parent, Node::Kind kind, uint32_t iteration) {
  Node* child = addNode(kind, {&parent, parent.step++, iteration});
  if (child) parent.children.push_back(child);
  return child;
}

Node* addMember(Node& region, uint32_t phase) {
  Node* member = addNode(Node::Kind::Member, {&region});
  if (!member) return nullptr;
  member->phase = phase;
  member->all_joined_at = 0;
  return member;
}

void addDependences(Node& parent, std::span<const Dependence> of_last_child) {
  if (of_last_child.empty() || lasting<Forest>().full) return;
  Node& child = *parent.children.back();
  child.predecessors = predecessorsOf(parent, of_last_child);
  for (const Dependence& dependence : of_last_child) {
    if (dependence.flags & kAllMemory)
      parent.dependences = {{0, {.writer = &child}}};
    else if (dependence.flags == kIn)
      parent.dependences[dependence.address].readers.push_back(&child);
    else
      parent.dependences[dependence.address] = {.writer = &child};
  }
}

void waitFor(Node& parent, Node& child, bool with_descendants) {
  markJoined(child, ++parent.step);
  if (with_descendants && child.all_joined_at == Node::kNever) child.all_joined_at = parent.step;
}

void waitForChildren(Node& parent) {
  for (; parent.awaited_children < parent.children.size(); parent.awaited_children++)
    waitFor(parent, *parent.children[parent.awaited_children], false);
  parent.dependences.clear();
}

void waitForDependences(Node& parent, std::span<const Dependence> dependences) {
  for (Node* child : predecessorsOf(parent, dependences)) waitFor(parent, *child, false);
}

void beginTaskgroup(Node& parent) { parent.taskgroups.push_back(parent.children.size()); }

// A group that began before the node did holds all its children.
void endTaskgroup(Node& parent) {
  size_t first = 0;
  if (!parent.taskgroups.empty()) {
    first = parent.taskgroups.back();
    parent.taskgroups.pop_back();
  }
  for (Node* child : std::span(parent.children).subspan(first)) waitFor(parent, *child, true);
}

Rivals compare(Strand earlier, Strand later, Address accessed) {
  if (earlier.node->root != later.node->root || lasting<Forest>().full) return Rivals::None;
  Branch one{earlier}, other{later};
  for (uint32_t climbed = 0; one.place.node != other.place.node; climbed++) {
    if (climbed == kLongestClimb) return Rivals::None;
    if (one.place.node->depth >= other.place.node->depth)
      one.climbToEnd();
    else
      other.climbToStart();
  }
  return compareBranches(one, other, accessed);
}

}  // namespace ferry::checker::strands
