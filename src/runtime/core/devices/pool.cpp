#include "runtime/core/devices/pool.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "abi/checker.h"

namespace ferry::runtime {
namespace {

constexpr size_t kUnit = mapping::kBlockAlignment;
constexpr size_t kSlabBytes = 2 << 20;
constexpr size_t kLargeGranule = 64 << 10;
constexpr size_t kMostUnusedLargeBlocks = 256;
static_assert(kUnit == hal::kAllocationAlignment);

// Sizes go 1, 2 ... 8 units, then in four steps to each doubling.
constexpr size_t sizeClass(size_t bytes) {
  size_t last_unit = (bytes - 1) / kUnit;
  if (last_unit < 8) return last_unit;
  unsigned shift = std::bit_width(last_unit) - 3;
  return 4 * shift + (last_unit >> shift);
}

constexpr size_t classBytes(size_t index) {
  if (index < 8) return (index + 1) * kUnit;
  return ((index % 4 + 5) << (index / 4 - 1)) * kUnit;
}

}  // namespace

size_t Pool::roundedSize(size_t bytes) {
  static_assert(classBytes(kSizeClasses - 1) == kLargestSmallBlock);
  if (bytes <= kLargestSmallBlock) return classBytes(sizeClass(bytes));
  return (bytes + kLargeGranule - 1) / kLargeGranule * kLargeGranule;
}

Pool::Address Pool::allocate(size_t bytes) {
  if (bytes > static_cast<size_t>(std::numeric_limits<ptrdiff_t>::max())) return 0;
  if (guarding) [[unlikely]]
    bytes += abi::check::guardBytes(bytes);
  Address block =
      bytes > kLargestSmallBlock ? allocateLarge(roundedSize(bytes)) : allocateSmall(bytes);
  if (watched_ && block != 0)
    device_.allocator().markInUse(reinterpret_cast<void*>(block), roundedSize(bytes), true);
  return block;
}

Pool::Address Pool::allocateSmall(size_t bytes) {
  size_t index = sizeClass(bytes);
  std::vector<Address>& unused = unused_small_[index];
  Address block = 0;
  if (unused.empty()) {
    block = cutFromSlab(classBytes(index));
  } else {
    block = unused.back();
    unused.pop_back();
  }
  if (block != 0) small_in_use_ += classBytes(index);
  return block;
}

void Pool::release(Address block, size_t bytes) {
  if (guarding) [[unlikely]]
    return releaseGuarded({block, bytes + abi::check::guardBytes(bytes)});
  reuse({block, bytes});
}

void Pool::releaseGuarded(Block block) {
  quarantine_.push_back(block);
  quarantined_bytes_ += block.bytes;
  while (quarantine_.size() > 1 && quarantined_bytes_ > abi::check::kQuarantineBytes) {
    quarantined_bytes_ -= quarantine_.front().bytes;
    reuse(quarantine_.front());
    quarantine_.pop_front();
  }
}

void Pool::reuse(Block unused) {
  auto [block, bytes] = unused;
  size_t rounded = roundedSize(bytes);
  if (watched_) device_.allocator().markInUse(reinterpret_cast<void*>(block), rounded, false);
  if (bytes <= kLargestSmallBlock) {
    small_in_use_ -= rounded;
    unused_small_[sizeClass(bytes)].push_back(block);
    return;
  }
  large_in_use_ -= rounded;
  large_unused_bytes_ += rounded;
  unused_large_.push_back({block, rounded});
  // Libraries that share the device cannot ask for this memory back.
  while (unused_large_.size() > kMostUnusedLargeBlocks ||
         large_unused_bytes_ > device_.info().memory_bytes / 4)
    dropOldestLarge();
}

void Pool::trim() {
  while (!unused_large_.empty()) dropOldestLarge();
  trimSlabs();
}

Pool::Address Pool::cutFromSlab(size_t bytes) {
  // A slab's last unit stays unused, which keeps its blocks apart from the next allocation.
  if (slabs_.empty() || slabs_.back().cut + bytes + kUnit > slabs_.back().bytes) {
    Slab slab{fromDriver(kSlabBytes), kSlabBytes};
    if (slab.address == 0) slab = {fromDriver(bytes + kUnit), bytes + kUnit};
    if (slab.address == 0) return 0;
    slabs_.push_back(slab);
  }
  Slab& slab = slabs_.back();
  slab.cut += bytes;
  return slab.address + slab.cut - bytes;
}

Pool::Address Pool::allocateLarge(size_t bytes) {
  auto found = std::find_if(unused_large_.rbegin(), unused_large_.rend(),
                            [&](const Block& block) { return block.bytes == bytes; });
  Address block = 0;
  if (found != unused_large_.rend()) {
    block = found->address;
    unused_large_.erase(std::next(found).base());
    large_unused_bytes_ -= bytes;
  } else {
    // Sizes that never repeat must not pile up.
    size_t needed = large_in_use_ + bytes;
    while (large_unused_bytes_ + needed > 2 * std::max(large_peak_, needed)) dropOldestLarge();
    block = fromDriver(bytes);
    if (block == 0) return 0;
  }
  large_in_use_ += bytes;
  large_peak_ = std::max(large_peak_, large_in_use_);
  return block;
}

Pool::Address Pool::fromDriver(size_t bytes) {
  void* block = device_.allocator().allocate(bytes, hal::MemoryKind::Device);
  if (!block) {
    trim();
    block = device_.allocator().allocate(bytes, hal::MemoryKind::Device);
  }
  return reinterpret_cast<Address>(block);
}

void Pool::toDriver(Block block) {
  device_.allocator().release(reinterpret_cast<void*>(block.address), block.bytes,
                              hal::MemoryKind::Device);
}

void Pool::dropOldestLarge() {
  Block block = unused_large_.front();
  unused_large_.erase(unused_large_.begin());
  large_unused_bytes_ -= block.bytes;
  toDriver(block);
}

// Slabs keep no count of their live blocks, which would slow every release; it is worked out here.
void Pool::trimSlabs() {
  std::vector<size_t> by_address(slabs_.size());
  std::iota(by_address.begin(), by_address.end(), 0);
  auto address_of = [&](size_t slab) { return slabs_[slab].address; };
  std::ranges::sort(by_address, {}, address_of);
  auto slab_of = [&](Address block) {
    return *std::prev(std::ranges::upper_bound(by_address, block, {}, address_of));
  };

  std::vector<size_t> unused_bytes(slabs_.size());
  for (size_t index = 0; index < kSizeClasses; index++)
    for (Address block : unused_small_[index]) unused_bytes[slab_of(block)] += classBytes(index);
  auto is_empty = [&](size_t slab) { return unused_bytes[slab] == slabs_[slab].cut; };
  for (std::vector<Address>& unused : unused_small_)
    std::erase_if(unused, [&](Address block) { return is_empty(slab_of(block)); });

  std::vector<Slab> kept;
  std::vector<Slab> empty;
  for (size_t slab = 0; slab < slabs_.size(); slab++)
    (is_empty(slab) ? empty : kept).push_back(slabs_[slab]);
  slabs_ = std::move(kept);
  for (const Slab& slab : empty) toDriver({slab.address, slab.bytes});
}

}  // namespace ferry::runtime
