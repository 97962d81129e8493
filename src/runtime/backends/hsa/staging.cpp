#include "runtime/backends/hsa/staging.h"

#include "support/error.h"
#include "support/text.h"

namespace ferry::backends::hsa {
namespace {

constexpr size_t kCacheLineBytes = 128;

}  // namespace

Staging::~Staging() {
  if (memory_ && !system_.faulted()) system_.api.amd_memory_pool_free(memory_);
}

std::byte* Staging::take(size_t bytes, Sequence& sequence) {
  if (bytes > half_bytes_) internalError("a piece is larger than the staging memory");
  if (!memory_) memory_ = static_cast<std::byte*>(allocateHost(system_, pool_, 2 * half_bytes_));
  if (!memory_)
    fail("there is no host memory left to pin {} for an AMD GPU", byteSize(2 * half_bytes_));
  if (used_ + bytes > half_bytes_) {
    sequence.finish(free_after_[1 - half_]);
    half_ = 1 - half_;
    used_ = 0;
  }
  std::byte* piece = memory_ + half_ * half_bytes_ + used_;
  used_ += (bytes + kCacheLineBytes - 1) / kCacheLineBytes * kCacheLineBytes;
  free_after_[half_] = sequence.submitted() + 1;
  return piece;
}

}  // namespace ferry::backends::hsa
