#pragma once

#include <array>
#include <cstddef>

#include "runtime/backends/hsa/sequence.h"

namespace ferry::backends::hsa {

// Pinned memory for what an operation reads or writes on the host while it runs. It is handed out
// from two halves in turn, so that the host works in one while the GPU works in the other.
class Staging {
 public:
  Staging(System& system, hsa_amd_memory_pool_t pool, size_t half_bytes)
      : system_(system), pool_(pool), half_bytes_(half_bytes) {}
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  size_t halfBytes() const { return half_bytes_; }

  // At most halfBytes(), for the next operation of `sequence`.
  std::byte* take(size_t bytes, Sequence& sequence);

 private:
  System& system_;
  hsa_amd_memory_pool_t pool_;
  size_t half_bytes_;
  std::byte* memory_ = nullptr;  // allocated on first use
  unsigned half_ = 0;
  size_t used_ = 0;
  std::array<uint64_t, 2> free_after_{};  // in operations of the sequence
};

}  // namespace ferry::backends::hsa
