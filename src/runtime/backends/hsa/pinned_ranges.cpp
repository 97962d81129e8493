#include "runtime/backends/hsa/pinned_ranges.h"

namespace ferry::backends::hsa {

void PinnedRanges::add(const void* host, size_t bytes, void* on_gpu) {
  std::scoped_lock lock(mutex_);
  ranges_[reinterpret_cast<uintptr_t>(host)] = {bytes, static_cast<std::byte*>(on_gpu)};
}

void PinnedRanges::remove(const void* host) {
  std::scoped_lock lock(mutex_);
  ranges_.erase(reinterpret_cast<uintptr_t>(host));
}

std::byte* PinnedRanges::find(const void* host, size_t bytes) const {
  auto address = reinterpret_cast<uintptr_t>(host);
  std::scoped_lock lock(mutex_);
  auto found = ranges_.lower_bound(address);
  if (found == ranges_.end()) return nullptr;
  size_t offset = address - found->first;
  return offset + bytes <= found->second.bytes ? found->second.on_gpu + offset : nullptr;
}

}  // namespace ferry::backends::hsa
