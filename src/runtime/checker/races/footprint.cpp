#include "runtime/checker/races/footprint.h"

#include <bit>

namespace ferry::checker {

Footprint::Page& Footprint::pageAt(const Key& key) {
  struct Recent {
    uint64_t footprint;
    Key key;
    Page* page;
  };
  static constinit thread_local std::array<Recent, 8> recent{};
  static constinit thread_local unsigned next = 0;
  for (const Recent& each : recent)
    if (each.key == key && each.footprint == id_) return *each.page;
  std::scoped_lock lock(mutex_);
  return *(recent[next++ % recent.size()] = {id_, key, &pages_[key]}).page;
}

const Footprint::Page* Footprint::findPage(const Key& key) const {
  auto found = pages_.find(key);
  return found == pages_.end() ? nullptr : &found->second;
}

void Footprint::add(Layer layer, Range range, const Site* site) {
  for (Address address = range.begin; address < range.end();) {
    size_t offset = address % kLineBytes, line = address % kPageBytes / kLineBytes;
    size_t size = std::min(kLineBytes - offset, range.end() - address);
    uint64_t bits = ~uint64_t{0} >> (kLineBytes - size) << offset;
    Page& page = pageAt({layer, address / kPageBytes});
    if ((page.bits[line].load(std::memory_order_relaxed) & bits) != bits) {
      page.bits[line].fetch_or(bits, std::memory_order_relaxed);
      page.sites[line].store(site, std::memory_order_relaxed);
    }
    address += size;
  }
}

std::optional<Footprint::Meeting> Footprint::meet(Layer ours, const Footprint& other, Layer theirs,
                                                  std::optional<Layer> mask) const {
  for (auto it = pages_.lower_bound({ours, 0}); it != pages_.end() && it->first.first == ours;
       ++it) {
    Address number = it->first.second;
    const Page& page = it->second;
    const Page* their_page = other.findPage({theirs, number});
    const Page* mask_page = mask ? findPage({*mask, number}) : &page;
    if (!their_page || !mask_page) continue;
    for (size_t line = 0; line < page.bits.size(); line++)
      if (uint64_t common = page.bits[line] & their_page->bits[line] & mask_page->bits[line])
        return Meeting{number * kPageBytes + line * kLineBytes + std::countr_zero(common),
                       page.sites[line], their_page->sites[line]};
  }
  return std::nullopt;
}

}  // namespace ferry::checker
