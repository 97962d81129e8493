#include "runtime/backends/sim/team_memory.h"

#include "runtime/backends/sim/address_space.h"

namespace ferry::backends::sim {
namespace {

// For what the host's frames have beyond the GPU's locals: return addresses and spills.
constexpr size_t kFrameAllowance = 64 << 10;
// Below each limit, for the simulator's hooks, libm and signal handlers. The odd number of pages
// and of cache lines spreads the stacks' tops over the sets of the TLB and the caches.
constexpr size_t kReserve = (64 << 10) + kPageBytes + 7 * 64;

size_t usableBytes(size_t stack_bytes) {
  return roundUp(stack_bytes, kPageBytes) + kFrameAllowance;
}

}  // namespace

// A frame is checked once it is made, so it may reach into the stack below. The lowest is spare.
TeamMemory::TeamMemory(uint32_t threads, size_t stack_bytes)
    : threads_(threads),
      stack_bytes_(usableBytes(stack_bytes)),
      pages_(kSharedCapacity + (threads + 1) * (kReserve + stack_bytes_)) {
  free_stacks_.reserve(threads);
  AddressSpace::get()->assign(Region::of(pages_.data(), pages_.size(), Region::Kind::Team));
}

TeamMemory::~TeamMemory() {
  Region region = Region::of(pages_.data(), pages_.size(), Region::Kind::Team);
  AddressSpace::get()->erase(region.begin, region.end);
}

bool TeamMemory::fits(uint32_t threads, size_t stack_bytes) const {
  return threads <= threads_ && usableBytes(stack_bytes) == stack_bytes_;
}

char* TeamMemory::takeStack() {
  if (free_stacks_.empty())
    return pages_.data() + kSharedCapacity + ++stacks_made_ * (kReserve + stack_bytes_) + kReserve;
  char* limit = free_stacks_.back();
  free_stacks_.pop_back();
  return limit;
}

}  // namespace ferry::backends::sim
