// The host memory that Ferry has locked. Where ROCr locks through the kernel's SVM interface, as it
// does on any recent system, it keeps no record, and calls such memory unknown.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "support/fork_gate.h"

namespace ferry::backends::hsa {

class PinnedRanges {
 public:
  void add(const void* host, size_t bytes, void* on_gpu);
  void remove(const void* host);
  // Where the GPUs see these bytes; null unless one range holds them all.
  std::byte* find(const void* host, size_t bytes) const;

 private:
  struct Range {
    size_t bytes;
    std::byte* on_gpu;
  };

  mutable ForkSafe<> mutex_;
  std::map<uintptr_t, Range, std::greater<>> ranges_;
};

}  // namespace ferry::backends::hsa
