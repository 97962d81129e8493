// The mappings of one device: disjoint ranges of host memory, each with its place on the device.
#pragma once

#include <absl/container/btree_map.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

namespace ferry::mapping {

using Address = uintptr_t;

inline void* pointer(Address address) { return reinterpret_cast<void*>(address); }

enum class Origin : uint8_t {
  Allocated,   // by a map; freed when its counts reach zero
  InPlace,     // by a map that made no copy
  Declared,    // a `declare target` variable
  Associated,  // by omp_target_associate_ptr
};

struct Entry {
  Address begin = 0;
  Address end = 0;
  Address base = 0;  // the value of the pointer that the section was taken from
  Address device = 0;
  const char* name = nullptr;
  uint64_t counted_by = 0;  // the last directive to change a count
  uint32_t count = 0;
  uint32_t hold_count = 0;
  Origin origin = Origin::Allocated;
  bool fresh = false;  // `counted_by` also created it
  bool has_attachments = false;

  size_t bytes() const { return end - begin; }
  bool contains(Address host) const { return host - begin < end - begin; }
  bool contains(Address host, size_t length) const { return host >= begin && host + length <= end; }
  bool permanent() const { return origin >= Origin::Declared; }
  bool inPlace() const { return device == begin; }
  bool unreferenced() const { return !permanent() && count == 0 && hold_count == 0; }
  Address translate(Address host) const { return device + (host - begin); }
};

// Not thread-safe. An entry stays where it is until it is erased.
class Table {
 public:
  // The lowest entry that shares a byte with the range.
  Entry* overlapping(Address begin, size_t bytes) {
    Entry* hint = hints_[hintSlot(begin)];
    return hint->contains(begin) ? hint : search(begin, bytes);
  }
  // The entry that a pointer matches: the one it points into, or else one that was mapped as a
  // section of it, such as p[10:5] for p.
  Entry* matching(Address pointer) {
    Entry* hint = hints_[hintSlot(pointer)];
    return hint->contains(pointer) ? hint : searchExtended(pointer);
  }

  // The range must be free.
  Entry& insert(const Entry& entry);
  void erase(Entry& entry);

  // Records the device value of a pointer that lies in `holder`. False if it had that value.
  bool attach(Entry& holder, Address pointer, Address value);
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
  static constexpr unsigned kFirstHintBits = 8;

  size_t hintSlot(Address host) const { return (host * 0x9e3779b97f4a7c15) >> (64 - hint_bits_); }
  Entry* search(Address begin, size_t bytes);
  Entry* searchExtended(Address pointer);
  void growHints();

  absl::btree_map<Address, Entry*> ordered_;
  absl::btree_map<Address, Address> attachments_;
  std::deque<std::vector<CacheLine>> storage_;
  std::vector<Entry*> spare_;
  // The last answer for each hash of an address, which spares most lookups the walk down the
  // tree. A hint is checked before use, and an erased entry is empty, so none is ever removed.
  Entry nothing_;
  unsigned hint_bits_ = kFirstHintBits;
  std::vector<Entry*> hints_ = std::vector<Entry*>(size_t{1} << kFirstHintBits, &nothing_);
  uint64_t directives_ = 0;
};

template <typename Visit>
void Table::forEachUnattachedPart(const Entry& entry, Address begin, Address end,
                                  Visit visit) const {
  if (entry.has_attachments) {
    auto next = attachments_.lower_bound(begin - (sizeof(Address) - 1));
    for (; next != attachments_.end() && next->first < end; ++next) {
      if (next->first > begin) visit(begin, next->first - begin);
      begin = next->first + sizeof(Address);
    }
  }
  if (begin < end) visit(begin, end - begin);
}

}  // namespace ferry::mapping
