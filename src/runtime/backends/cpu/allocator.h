#pragma once

#include "runtime/hal/hal.h"

namespace ferry::backends::cpu {

// Every kind of memory is the host's. Linux would promise more than it has and kill the process
// when that is touched, so the allocator counts, and refuses what the machine cannot hold.
class Allocator final : public hal::Allocator {
 public:
  void* allocate(size_t bytes, hal::MemoryKind kind) override;
  void release(void* address, size_t bytes, hal::MemoryKind kind) override;
};

}  // namespace ferry::backends::cpu
