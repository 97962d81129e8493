#pragma once

#include <deque>

#include "runtime/backends/sim/gpu.h"
#include "support/fork_gate.h"

namespace ferry::backends::sim {

class Allocator final : public hal::Allocator {
 public:
  explicit Allocator(Gpu& gpu) : gpu_(gpu) {}
  ~Allocator() override;

  void* allocate(size_t bytes, hal::MemoryKind kind) override;
  void release(void* address, size_t bytes, hal::MemoryKind kind) override;
  void markInUse(void* block, size_t bytes, bool in_use) override;
  void pin(void* host, size_t bytes) override;
  void unpin(void* host, size_t bytes) override;

 private:
  void quarantine(const Region& freed);

  Gpu& gpu_;
  ForkSafe<> mutex_;
  uint64_t used_bytes_ = 0;
  // Recently freed ranges keep their addresses, so that a stale pointer is known for what it is.
  std::deque<Region> quarantine_;
};

}  // namespace ferry::backends::sim
