#pragma once

#include <vector>

#include "runtime/core/directives/region_end.h"

namespace ferry::runtime {

// Regions whose kernels are in one queue and have not been waited for. Each keeps its mappings
// until then. For one thread at a time.
class Backlog {
 public:
  bool empty() const { return size_ == 0; }
  bool isOn(const Device& device) const { return device_ == &device; }
  void add(Operation& operation, const RegionEnd& end);
  // Waits for the kernels, and ends their regions.
  void settle() {
    if (!empty()) settleRegions();
  }

 private:
  struct Region {
    CallSite site;
    std::optional<events::Directive> event;  // if it was traced
    RegionEnd end;
    std::vector<mapping::Clause> clauses;  // empty when the exit has nothing to do
  };

  void settleRegions();

  Device* device_ = nullptr;
  std::vector<Region> regions_;  // those past size_ are kept for their buffers
  size_t size_ = 0;
};

}  // namespace ferry::runtime
