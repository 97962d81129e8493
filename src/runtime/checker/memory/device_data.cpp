#include "runtime/checker/memory/device_data.h"

#include <sys/uio.h>
#include <unistd.h>

#include <cstring>

namespace ferry::checker {

uint8_t Mapping::staleBy(const Site* site, bool on_host) {
  for (unsigned slot = 0; site && slot < shadow::kWriters; slot++)
    if (own_sites_[slot].load(std::memory_order_acquire) == site) return shadow::stale(slot);

  std::scoped_lock lock(mutex_);
  unsigned slot = 0;
  while (slot < writer_count_ && (writers_[slot].site != site || writers_[slot].on_host != on_host))
    slot++;
  // When the slots run out, the last one stands for whichever write came latest.
  slot = std::min(slot, shadow::kWriters - 1);
  writer_count_ = std::max(writer_count_, slot + 1);
  writers_[slot] = {site, on_host, origin};
  own_sites_[slot] = site;
  return shadow::stale(slot);
}

Writer Mapping::writer(uint8_t stale_state) const {
  std::scoped_lock lock(mutex_);
  Writer found = writers_[shadow::writerOf(stale_state)];
  if (!found.origin) found.origin = origin;
  return found;
}

void Mapping::inherit(const Mapping& earlier) {
  std::unique_lock theirs(earlier.mutex_);
  auto [writers, count] = std::pair(earlier.writers_, earlier.writer_count_);
  theirs.unlock();
  std::scoped_lock ours(mutex_);
  writers_ = writers;
  writer_count_ = count;
}

void Mapping::rememberHostBytes() {
  if (!unremembered.exchange(false)) return;
  std::scoped_lock lock(mutex_);
  host_bytes_.resize(host.bytes);
  // Through the kernel, since a program may map memory that it cannot read.
  size_t done = 0;
  for (ssize_t got = 1; done < host.bytes && got > 0; done += std::max<ssize_t>(got, 0)) {
    iovec to{host_bytes_.data() + done, host.bytes - done};
    iovec from{reinterpret_cast<void*>(host.begin + done), host.bytes - done};
    got = process_vm_readv(gettid(), &to, 1, &from, 1, 0);
  }
  host_bytes_.resize(done);
}

bool Mapping::hostChanged(Range range) const {
  std::scoped_lock lock(mutex_);
  range = range.within({host.begin, host_bytes_.size()});
  return !unremembered && range.bytes > 0 &&
         std::memcmp(&host_bytes_[range.begin - host.begin], reinterpret_cast<void*>(range.begin),
                     range.bytes) != 0;
}

}  // namespace ferry::checker
