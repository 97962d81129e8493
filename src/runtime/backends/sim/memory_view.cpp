#include "runtime/backends/sim/memory_view.h"

#include <sys/mman.h>
#include <algorithm>
#include <cstring>
#include <string_view>

#include "support/system_pages.h"

namespace ferry::backends::sim {
namespace {

using abi::sim::AccessTable;

constexpr uintptr_t kGranuleBytes = uintptr_t{1} << AccessTable::kGranuleShift;
constexpr uintptr_t kLeafBytes = uintptr_t{1} << AccessTable::kLeafShift;
constexpr uintptr_t kEndOfMemory = uintptr_t{1} << 48;
// Linux maps nothing below this, so a field of a null pointer lands here.
constexpr uintptr_t kNullBytes = 64 << 10;
// How much of a region one miss enters into the table.
constexpr uintptr_t kRefillBytes = 1 << 20;

size_t hashOfPage(uintptr_t page) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(page), kPageBytes});
}

bool isMapped(uintptr_t address) {
  unsigned char resident = 0;
  return mincore(reinterpret_cast<void*>(pageBelow(address)), 1, &resident) == 0;
}

size_t granulesIn(uintptr_t begin, uintptr_t end) {
  return (end - 1) / kGranuleBytes - begin / kGranuleBytes + 1;
}

}  // namespace

MemoryView::MemoryView(bool reaches_host, bool migrates)
    : reaches_host_(reaches_host), migrates_(migrates) {}

MemoryView::~MemoryView() { AddressSpace::get()->detach(*this); }

const AccessTable& MemoryView::table() {
  std::call_once(table_made_, [&] {
    AddressSpace::Locked space = AddressSpace::get();
    table_ = reinterpret_cast<AccessTable*>(table_memory_.emplace_back(sizeof *table_).data());
    space->attach(*this);
  });
  return *table_;
}

const AccessTable& MemoryView::emptyTable() {
  static const auto* zeros = new Pages(sizeof(AccessTable));
  return *reinterpret_cast<const AccessTable*>(zeros->data());
}

uint8_t* MemoryView::entry(uintptr_t address) const {
  intptr_t leaf = table_->leaf_offsets[address / kLeafBytes % AccessTable::kLeaves];
  return reinterpret_cast<uint8_t*>(reinterpret_cast<intptr_t>(table_->blank) + leaf) +
         address % kLeafBytes / kGranuleBytes;
}

// The range lies within one leaf.
void MemoryView::allow(uintptr_t begin, uintptr_t end) {
  intptr_t& leaf = table_->leaf_offsets[begin / kLeafBytes];
  if (leaf == 0)
    leaf = reinterpret_cast<intptr_t>(table_memory_.emplace_back(AccessTable::kLeafSize).data()) -
           reinterpret_cast<intptr_t>(table_->blank);
  std::memset(entry(begin), 1, granulesIn(begin, end));
}

void MemoryView::forget(uintptr_t begin, uintptr_t end) {
  while (begin < end) {
    uintptr_t stop = std::min(end, roundUp(begin + 1, kLeafBytes));
    // Reading first leaves the table's untouched pages unallocated.
    size_t count = table_->leaf_offsets[begin / kLeafBytes] != 0 ? granulesIn(begin, stop) : 0;
    if (std::memchr(entry(begin), 1, count)) std::memset(entry(begin), 0, count);
    begin = stop;
  }
}

std::optional<Fault::Kind> MemoryView::admit(uintptr_t address, uint64_t bytes) {
  if (address < kNullBytes) return Fault::Kind::NullPointer;
  if (address >= kEndOfMemory) return Fault::Kind::InvalidAddress;
  uintptr_t end = address + std::min(bytes, kEndOfMemory);
  for (; address < end; address = roundUp(address + 1, kGranuleBytes))
    if (*entry(address) == 0)
      if (std::optional<Fault::Kind> refusal = admitGranule(address)) return refusal;
  return std::nullopt;
}

std::optional<Fault::Kind> MemoryView::admitGranule(uintptr_t address) {
  AddressSpace::Locked space = AddressSpace::get();
  std::optional<Region> region = space->find(address);
  if (!region && !reaches_host_)
    return isMapped(address) ? Fault::Kind::HostPointer : Fault::Kind::InvalidAddress;
  switch (region ? region->kind : Region::Kind::Managed) {
    case Region::Kind::Freed: return Fault::Kind::FreedMemory;
    case Region::Kind::Padding: return Fault::Kind::PastAllocation;
    case Region::Kind::Team: return Fault::Kind::OtherTeam;
    case Region::Kind::Managed:
      space.lock.unlock();
      admitHostPage(address);
      return std::nullopt;
    case Region::Kind::Device:
      if (region->owner != this) return Fault::Kind::OtherDevice;
      break;
    case Region::Kind::Pinned: break;
  }
  uintptr_t window = address - address % kRefillBytes;
  allow(std::max(window, region->begin), std::min(window + kRefillBytes, region->end));
  return std::nullopt;
}

// A page moves to the device when a kernel first touches it. The host's accesses are not seen, but
// its writes show: a page that changed between kernels has been to the host and comes back.
void MemoryView::admitHostPage(uintptr_t address) {
  static_cast<void>(*reinterpret_cast<const volatile char*>(address));
  uintptr_t page = address - address % kPageBytes;
  AddressSpace::Locked space = AddressSpace::get();
  if (*entry(address) != 0) return;
  if (migrates_) {
    auto [resident, is_new] = resident_pages_.try_emplace(page);
    migrated_pages_ += is_new ? 1 : resident->second != hashOfPage(page) ? 2 : 0;
  }
  host_pages_in_use_.push_back(page);
  allow(page, page + kPageBytes);
}

void MemoryView::finishLaunch() {
  AddressSpace::Locked space = AddressSpace::get();
  for (uintptr_t page : host_pages_in_use_) {
    forget(page, page + kPageBytes);
    if (migrates_) resident_pages_[page] = hashOfPage(page);
  }
  host_pages_in_use_.clear();
}

bool MemoryView::isOwnCode(uintptr_t address) const {
  std::optional<Region> region = AddressSpace::get()->find(address);
  return region && region->owner == this;
}

bool MemoryView::hostCanWrite(uintptr_t address) const {
  std::optional<Region> region = AddressSpace::get()->find(address);
  if (!region) return reaches_host_ && address != 0;
  return region->kind == Region::Kind::Pinned || region->kind == Region::Kind::Managed;
}

}  // namespace ferry::backends::sim
