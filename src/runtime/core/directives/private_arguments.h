#pragma once

#include "runtime/core/directives/operation.h"

namespace ferry::runtime {

// A region's private and firstprivate arrays: one block of device memory, filled by one copy.
class PrivateArguments {
 public:
  // Gives each private clause its device address, and queues the copy of their values.
  void place(Operation& operation, LockedData& data);
  bool empty() const { return block_ == 0; }
  // Once the kernel is done.
  void release(LockedData& data) const {
    if (block_ != 0) data->pool.release(block_, bytes_);
  }
  // Reports that the block is about to be released.
  void reportRelease(Operation& operation) const;

 private:
  mapping::Address block_ = 0;
  size_t bytes_ = 0;
};

}  // namespace ferry::runtime
