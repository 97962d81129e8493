// A node of the graph that tasks.h describes.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/checker/memory/device_data.h"
#include "runtime/checker/races/footprint.h"
#include "runtime/checker/races/tasks.h"

namespace ferry::checker {

struct TaskNode {
  uint64_t number = 0;  // in the order of the program
  bool is_target = false;
  Range own_data;
  std::vector<Dependence> dependences;
  std::vector<uint64_t> ancestors;  // among the nodes that were pending when it was made

  bool done = false;
  std::vector<std::shared_ptr<TaskNode>> unordered;  // those that it has yet to be compared with
  Footprint footprint;

  // Of a target node's directive.
  int device = 0;
  bool has_kernel = false;
  const Site* site = nullptr;
  std::vector<std::pair<Range, Origin>> variables;
};

// A report if the two touched the same bytes, and one of them wrote.
std::optional<Report> findConflict(const TaskNode& earlier, const TaskNode& later);

}  // namespace ferry::checker
