#include "runtime/backends/sim/address_space.h"

#include <algorithm>

#include "runtime/backends/sim/memory_view.h"
#include "support/fork_gate.h"

namespace ferry::backends::sim {

AddressSpace::Locked AddressSpace::get() {
  // Never destroyed: kernels may run while the process exits.
  static auto* mutex = new ForkSafe<>;
  static auto* space = new AddressSpace;
  return {std::unique_lock(*mutex), space};
}

void AddressSpace::assign(const Region& region) {
  erase(region.begin, region.end);
  if (region.begin != region.end) regions_.emplace(region.end, region);
}

void AddressSpace::erase(uintptr_t begin, uintptr_t end) {
  auto next = regions_.upper_bound(begin);
  while (next != regions_.end() && next->second.begin < end) {
    Region& region = next->second;
    if (region.begin < begin)
      regions_.emplace_hint(next, begin, Region{region.begin, begin, region.kind, region.owner});
    if (region.end > end) {
      region.begin = end;
      break;
    }
    next = regions_.erase(next);
  }
  for (MemoryView* view : views_) view->forget(begin, end);
}

void AddressSpace::pin(const Region& region) { pins_.push_back(region); }

void AddressSpace::unpin(const Region& region) {
  auto found = std::ranges::find(pins_, region.begin, &Region::begin);
  if (found == pins_.end()) return;
  for (MemoryView* view : views_) view->forget(found->begin, found->end);
  pins_.erase(found);
}

std::optional<Region> AddressSpace::find(uintptr_t address) const {
  auto next = regions_.upper_bound(address);
  if (next != regions_.end() && next->second.begin <= address) return next->second;
  for (const Region& pin : pins_)
    if (pin.begin <= address && address < pin.end) return pin;
  return std::nullopt;
}

void AddressSpace::attach(MemoryView& view) { views_.push_back(&view); }

void AddressSpace::detach(MemoryView& view) { std::erase(views_, &view); }

}  // namespace ferry::backends::sim
