// Device memory that is kept for reuse, since drivers take microseconds to allocate and may wait
// for the device to free.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <vector>

#include "runtime/hal/hal.h"
#include "runtime/mapping/planner.h"

namespace ferry::runtime {

// Small blocks are cut from slabs and kept in lists by size; large ones come from the driver one by
// one. The books are kept on the host, never in the blocks. Not thread-safe.
class Pool final : public mapping::Storage {
 public:
  using Address = mapping::Address;

  // Blocks up to this size lie in slabs, and slabs never touch: two of them that are neighbours
  // belong to one allocation of the driver.
  static constexpr size_t kLargestSmallBlock = 256 << 10;

  explicit Pool(hal::Device& device) : device_(device), watched_(device.info().watches_pools) {}
  ~Pool() override { trim(); }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  Address allocate(size_t bytes) override;
  // Nothing on the device may still use the block.
  void release(Address block, size_t bytes);
  // Gives all that is unused back to the driver.
  void trim();

  // For the checker, before any pool is used: blocks get a gap after them, and are not reused soon.
  static void guardBlocks() { guarding = true; }

  size_t bytesInUse() const { return small_in_use_ + large_in_use_; }
  // How much a request really gets.
  static size_t roundedSize(size_t bytes);

 private:
  struct Block {
    Address address = 0;
    size_t bytes = 0;
  };
  struct Slab {
    Address address = 0;
    size_t bytes = 0;
    size_t cut = 0;  // handed out at some time
  };
  static constexpr size_t kSizeClasses = 36;

  static inline constinit bool guarding = false;

  void reuse(Block unused);
  void releaseGuarded(Block block);
  Address allocateSmall(size_t bytes);
  Address cutFromSlab(size_t bytes);
  Address allocateLarge(size_t bytes);
  Address fromDriver(size_t bytes);
  void toDriver(Block block);
  void dropOldestLarge();
  void trimSlabs();

  hal::Device& device_;
  const bool watched_;
  std::array<std::vector<Address>, kSizeClasses> unused_small_;
  std::vector<Slab> slabs_;          // new blocks come from the last
  std::vector<Block> unused_large_;  // oldest first
  std::deque<Block> quarantine_;
  size_t quarantined_bytes_ = 0;
  size_t small_in_use_ = 0;
  size_t large_in_use_ = 0;
  size_t large_unused_bytes_ = 0;
  size_t large_peak_ = 0;
};

}  // namespace ferry::runtime
