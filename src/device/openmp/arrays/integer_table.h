// The reduction of an integer array, such as a histogram. A team updates one table in shared memory
// with atomic instructions, and at the end adds it to the original array in the same way.
//
// The table's entries are 32 bits wide, since NVIDIA's shared memory has no wider atomic addition.
// What an update of a 64-bit element does to the upper half, which is rarely anything, goes
// straight to the original. So does everything when the table has no entries.
#pragma once

#include "abi/reduction.h"
#include "device/openmp/atomic.h"
#include "device/openmp/group.h"

namespace ferry::devicert {

struct IntegerTable {
  uint32_t* table;
  uint32_t entries;
  char* original;
  uint32_t element_bytes;
  abi::TableOperation operation;

  void clear(const Group& group) const;
  // `offset` is in bytes of the original.
  void update(int64_t offset, uint64_t value, bool may_carry) const;
  void flush(const Group& group) const;
};

}  // namespace ferry::devicert
