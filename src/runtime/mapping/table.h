// The mappings of one device: disjoint ranges of host memory, each with its place on the device.
#pragma once

#include <absl/container/btree_map.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory_resource>
#include <vector>

#include "runtime/mapping/entry.h"
#include "runtime/mapping/hints.h"

namespace ferry::mapping {

// Not thread-safe. An entry stays where it is until it is erased.
class Table {
 public:
  // The lowest entry that shares a byte with the range.
  Entry* overlapping(Address begin, size_t bytes) {
    Entry* hint = hints_.find(begin);
    return hint ? hint : search(begin, bytes);
  }
  // The entry that a pointer matches: the one it points into, or else one that was mapped as a
  // section of it, such as p[10:5] for p.
  Entry* matching(Address pointer) {
    Entry* hint = hints_.find(pointer);
    return hint ? hint : searchExtended(pointer);
  }

  // The range must be free.
  Entry& insert(const Entry& entry);
  void erase(Entry& entry);

  // Records the device value of a pointer that lies in `holder`, or a digest of a descriptor's.
  // False if it had that value.
  bool attach(Entry& holder, Address pointer, Address value, size_t bytes = sizeof(Address));
  bool isAttached(Address pointer) const { return attachments_.contains(pointer); }
  // Calls visit(begin, bytes) for each part of a range in `entry` that is no attached pointer.
  template <typename Visit>
  void forEachUnattachedPart(const Entry& entry, Address begin, Address end, Visit visit) const;

  template <typename Visit>
  void forEach(Visit visit) {
    for (auto& [begin, entry] : ordered_) visit(*entry);
  }
  size_t size() const { return ordered_.size(); }
  uint64_t newDirective() { return ++directives_; }

 private:
  struct alignas(64) CacheLine {
    Entry entry;
  };
  struct Attachment {
    Address value;
    size_t bytes;
  };
  template <typename Value>
  using Tree = absl::btree_map<Address, Value, std::less<>,
                               std::pmr::polymorphic_allocator<std::pair<const Address, Value>>>;

  Entry* search(Address begin, size_t bytes);
  Entry* searchExtended(Address pointer);
  Entry* hinted(Address host, Entry& entry);

  // Keeps the trees' nodes, so that mapping and unmapping in a loop allocates nothing.
  std::pmr::unsynchronized_pool_resource nodes_{{.max_blocks_per_chunk = 256}};
  Tree<Entry*> ordered_{&nodes_};
  Tree<Attachment> attachments_{&nodes_};
  std::deque<std::vector<CacheLine, HugePageAllocator<CacheLine>>> storage_;
  std::vector<Entry*> spare_;
  Hints hints_;
  uint64_t directives_ = 0;
};

template <typename Visit>
void Table::forEachUnattachedPart(const Entry& entry, Address begin, Address end,
                                  Visit visit) const {
  if (entry.has_attachments) {
    auto next = attachments_.lower_bound(begin);
    if (next != attachments_.begin()) --next;
    for (; next != attachments_.end() && next->first < end; ++next) {
      if (next->first > begin) visit(begin, next->first - begin);
      begin = std::max(begin, next->first + next->second.bytes);
    }
  }
  if (begin < end) visit(begin, end - begin);
}

}  // namespace ferry::mapping
