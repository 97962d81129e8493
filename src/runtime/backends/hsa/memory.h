#pragma once

#include <cstddef>

#include "runtime/backends/hsa/system.h"
#include "runtime/hal/hal.h"

namespace ferry::backends::hsa {

// A range of memory as a copy engine sees it.
struct Location {
  std::byte* address = nullptr;  // null for pageable memory, which the engine cannot reach
  const Agent* owner = nullptr;  // null for host memory
  void* allocation = nullptr;
};

Location locate(const System& system, const void* address, size_t bytes);

// Lets `peer` reach memory of another GPU. False where the two have no link.
bool shareWith(const System& system, const Location& memory, const Agent& peer);

// Host memory that every GPU can reach; null when there is no more.
void* allocateHost(const System& system, hsa_amd_memory_pool_t pool, size_t bytes);

class Allocator final : public hal::Allocator {
 public:
  Allocator(System& system, const Agent& agent, const hal::DeviceInfo& device);

  void* allocate(size_t bytes, hal::MemoryKind kind) override;
  void release(void* address, size_t bytes, hal::MemoryKind kind) override;
  void pin(void* host, size_t bytes) override;
  void unpin(void* host, size_t bytes) override;
  void prepareUnifiedMap(void* host, size_t bytes) override;
  void prefault(void* host, size_t bytes) override;

 private:
  void advise(uintptr_t begin, uintptr_t end, hsa_amd_svm_attribute_pair_t advice);

  System& system_;
  const Agent& agent_;
  bool xnack_;
  bool coarse_grained_maps_;
};

}  // namespace ferry::backends::hsa
