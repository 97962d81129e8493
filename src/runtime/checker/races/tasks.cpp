#include "runtime/checker/races/tasks.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "runtime/checker/memory/shadow.h"
#include "runtime/checker/races/task_node.h"

namespace ferry::checker {
namespace {

using Node = std::shared_ptr<TaskNode>;

// Older tasks are forgotten, which keeps the work for each new one bounded.
constexpr size_t kMostPending = 64;

// A running task, as the parent of others.
struct Parent {
  Parent* outer = nullptr;
  Node self;          // null for an implicit task
  Address frame = 0;  // its stack lies below
  std::deque<Node> pending;
  Node segment;    // its own code since it last spawned or waited, while any target task is pending
  Node directive;  // one that it waits for, likewise
  unsigned inline_tasks = 0;
};

struct Graph {
  ForkSafe<> mutex;
  uint64_t nodes = 0;
  std::map<Address, Node> waiting;  // spawned, and not yet begun
  std::map<const char*, std::pair<std::string, Site>> directive_sites;
  size_t open_pairs = 0;
  std::vector<Report> ready;
  std::vector<Report> held_back;
};

constinit thread_local Parent* current = nullptr;

Parent& parent() { return *(current ? current : current = new Parent); }

// Reports are made under the lock and submitted after it, since they may end the program.
template <typename Change>
void changeGraph(Change change) {
  auto& graph = lasting<Graph>();
  std::unique_lock lock(graph.mutex);
  change(graph);
  std::vector<Report> reports = std::exchange(graph.ready, {});
  if (graph.open_pairs == 0)
    for (Report& report : std::exchange(graph.held_back, {})) reports.push_back(std::move(report));
  lock.unlock();
  for (const Report& report : reports) submit(report);
}

void watchHost(int change) {
  std::atomic_ref(__ferry_check_state.host_always_calls).fetch_add(change);
}

bool orders(const Dependence& earlier, const Dependence& later) {
  constexpr uint8_t kIn = 1, kAllMemory = 0x80;
  if ((earlier.flags | later.flags) & kAllMemory) return true;
  return earlier.address == later.address && (earlier.flags != kIn || later.flags != kIn);
}

std::vector<uint64_t> ancestorsOf(std::span<const Dependence> dependences, const Parent& parent) {
  std::vector<uint64_t> ancestors;
  for (auto node = parent.pending.rbegin(); node != parent.pending.rend(); ++node) {
    bool is_ancestor = std::ranges::find(ancestors, (*node)->number) != ancestors.end();
    if (is_ancestor) continue;
    for (const Dependence& earlier : (*node)->dependences)
      for (const Dependence& later : dependences) is_ancestor |= orders(earlier, later);
    if (!is_ancestor) continue;
    ancestors.push_back((*node)->number);
    for (uint64_t older : (*node)->ancestors)
      if (older >= parent.pending.front()->number &&
          std::ranges::find(ancestors, older) == ancestors.end())
        ancestors.push_back(older);
  }
  return ancestors;
}

Node makeNode(Graph& graph, const Parent& parent, bool is_target,
              std::span<const Dependence> dependences) {
  auto node = std::make_shared<TaskNode>();
  node->number = ++graph.nodes;
  node->is_target = is_target;
  node->dependences.assign(dependences.begin(), dependences.end());
  node->ancestors = ancestorsOf(dependences, parent);
  for (const Node& other : parent.pending) {
    if (!is_target && !other->is_target) continue;
    if (std::ranges::find(node->ancestors, other->number) != node->ancestors.end()) continue;
    node->unordered.push_back(other);
    if (!other->done) other->unordered.push_back(node);
    graph.open_pairs++;
  }
  return node;
}

void finish(Graph& graph, const Node& node) {
  node->done = true;
  for (const Node& other : std::exchange(node->unordered, {})) {
    if (!other->done) continue;
    graph.open_pairs--;
    bool ours_first = node->number < other->number;
    if (auto report = findConflict(ours_first ? *node : *other, ours_first ? *other : *node))
      graph.ready.push_back(*report);
  }
}

// Ends the parent's segment, changes what is pending, and starts another segment if one is needed.
template <typename Change>
void changePending(Change change) {
  Parent& self = parent();
  changeGraph([&](Graph& graph) {
    if (self.segment) finish(graph, std::exchange(self.segment, nullptr)), watchHost(-1);
    change(graph, self);
    if (std::ranges::none_of(self.pending, &TaskNode::is_target)) return;
    self.segment = makeNode(graph, self, false, {});
    watchHost(+1);
  });
}

TaskNode* directiveNode() {
  if (!current) return nullptr;
  return current->self && current->self->is_target ? current->self.get() : current->directive.get();
}

}  // namespace

void spawnTask(Range task, bool is_target, std::span<const Dependence> dependences) {
  changePending([&](Graph& graph, Parent& self) {
    Node node = makeNode(graph, self, is_target, dependences);
    node->own_data = task;
    graph.waiting[task.begin] = node;
    self.pending.push_back(node);
    if (self.pending.size() > kMostPending) self.pending.pop_front();
  });
}

void waitForDependences(std::span<const Dependence> dependences) {
  if (!current || current->pending.empty()) return;
  changePending([&](Graph& /*graph*/, Parent& self) {
    std::vector<uint64_t> over = ancestorsOf(dependences, self);
    std::erase_if(self.pending, [&](const Node& node) {
      return std::ranges::find(over, node->number) != over.end();
    });
  });
}

void waitForAllTasks() {
  if (!current || current->pending.empty()) return;
  changePending([](Graph& /*graph*/, Parent& self) { self.pending.clear(); });
}

void beginTask(const void* task, Address frame) {
  Node node;
  if (task) {
    auto& graph = lasting<Graph>();
    std::scoped_lock lock(graph.mutex);
    if (auto found = graph.waiting.extract(addressOf(task))) node = found.mapped();
  }
  // One that was not deferred is part of its parent.
  if (task && !node) {
    parent().inline_tasks++;
    return;
  }
  current = new Parent{.outer = current, .self = node, .frame = frame};
  if (node && !node->is_target) watchHost(+1);
}

void endTask() {
  if (current->inline_tasks > 0) {
    current->inline_tasks--;
    return;
  }
  waitForAllTasks();
  std::unique_ptr<Parent> over(std::exchange(current, current->outer));
  if (!over->self) return;
  if (!over->self->is_target) watchHost(-1);
  changeGraph([&](Graph& graph) { finish(graph, over->self); });
}

Footprint* beginDirective(const events::Directive& directive) {
  if (!current || directive.kind == events::DirectiveKind::Routine) return nullptr;
  if (!directiveNode() && current->pending.empty()) return nullptr;
  changeGraph([&](Graph& graph) {
    if (!directiveNode()) current->directive = makeNode(graph, *current, true, {});
    TaskNode& node = *directiveNode();
    node.device = directive.device;
    node.has_kernel = directive.kind == events::DirectiveKind::Target;
    auto [entry, fresh] = graph.directive_sites.try_emplace(directive.place.encoded);
    auto& [file, site] = entry->second;
    if (fresh) {
      file = directive.place.file();
      site = {file.c_str(), "", "", directive.place.line(), directive.place.column(), 0};
    }
    node.site = &site;
  });
  return &directiveNode()->footprint;
}

void endDirective() {
  if (current && current->directive)
    changeGraph([](Graph& graph) { finish(graph, std::exchange(current->directive, nullptr)); });
}

bool isTaskPrivate(Address host) { return directiveNode()->own_data.contains(host); }

void nameInFootprint(Range on_host, Origin origin) {
  directiveNode()->variables.emplace_back(on_host, std::move(origin));
}

const Site* directiveSite() { return directiveNode()->site; }

void noteHostAccess(const Access& access) {
  if (!current) return;
  auto note = [&](const Node& node) {
    if (access.site->flags & Site::kAtomic) return node->footprint.noteAtomics();
    node->footprint.add({kHostSpace, access.site->writes() ? Use::Write : Use::Read}, access.range,
                        access.site);
  };
  if (current->segment) note(current->segment);
  Address address = access.range.begin;
  bool own_stack = address > addressOf(__builtin_frame_address(0)) && address < current->frame;
  if (current->self && !current->self->is_target && !own_stack) note(current->self);
}

void submitAfterRaces(Report report) {
  changeGraph([&](Graph& graph) { graph.held_back.push_back(std::move(report)); });
}

void finishTasks() {
  waitForAllTasks();
  changeGraph([](Graph& graph) { graph.open_pairs = 0; });
}

}  // namespace ferry::checker
