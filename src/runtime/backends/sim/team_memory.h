#pragma once

#include <cstdint>
#include <vector>

#include "runtime/backends/sim/pages.h"

namespace ferry::backends::sim {

// A team's shared memory and, after it, its threads' stacks.
class TeamMemory {
 public:
  static constexpr size_t kSharedCapacity = 16 << 20;

  TeamMemory(uint32_t threads, size_t stack_bytes);
  ~TeamMemory();

  bool fits(uint32_t threads, size_t stack_bytes) const;

  char* shared() const { return pages_.data(); }
  bool isShared(uintptr_t address) const { return offsetOf(address) < kSharedCapacity; }
  bool contains(uintptr_t address) const { return offsetOf(address) < pages_.size(); }

  // A stack is known by its limit, and reaches this far above it.
  size_t stackBytes() const { return stack_bytes_; }
  char* takeStack();
  void returnStack(char* limit) { free_stacks_.push_back(limit); }

 private:
  size_t offsetOf(uintptr_t address) const {
    return address - reinterpret_cast<uintptr_t>(pages_.data());
  }

  const uint32_t threads_;
  const size_t stack_bytes_;
  Pages pages_;
  uint32_t stacks_made_ = 0;
  std::vector<char*> free_stacks_;
};

}  // namespace ferry::backends::sim
