#pragma once

#include "runtime/backends/cuda/context.h"
#include "runtime/hal/hal.h"

namespace ferry::backends::cuda {

class Allocator final : public hal::Allocator {
 public:
  explicit Allocator(Context& context);

  void* allocate(size_t bytes, hal::MemoryKind kind) override;
  void release(void* address, size_t bytes, hal::MemoryKind kind) override;
  void pin(void* host, size_t bytes) override;
  void unpin(void* host, size_t bytes) override;

 private:
  bool isMappedHostMemory(hal::MemoryKind kind) const;

  Context& context_;
  bool atomics_need_managed_memory_;
};

}  // namespace ferry::backends::cuda
