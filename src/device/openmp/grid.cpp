// What is left of the runtime in a kernel that passes/gpu/shapes has rewritten.
#include "device/openmp/region.h"

namespace ferry::devicert {
namespace {

// One step for each bit of the quotient. The hardware's 64-bit division is faster, but its
// registers would count against every launch, and this is only for iterations past 2^32.
FERRY_INLINE uint64_t divideLong(uint64_t dividend, uint64_t divisor) {
  uint64_t quotient = 0;
  for (int32_t bit = __builtin_clzll(divisor) - __builtin_clzll(dividend | 1); bit >= 0; bit--) {
    bool fits = dividend >> bit >= divisor;
    dividend -= fits ? divisor << bit : 0;
    quotient = 2 * quotient + fits;
  }
  return quotient;
}

}  // namespace

extern "C" {

uint32_t __ferry_thread_in_block() { return threadInBlock(); }
uint32_t __ferry_block_threads() { return blockThreads(); }
uint32_t __ferry_block_in_grid() { return blockInGrid(); }
uint32_t __ferry_grid_blocks() { return gridBlocks(); }
void __ferry_block_barrier() { blockBarrier(); }

// For a parallel region that every thread of the block enters.
void __ferry_describe_block_region(Region* region, const Region* outer, uint32_t threads) {
  *region = innerRegion(*outer, threadInBlock(), threads);
  region->whole_block = true;
}

// A kernel with no loop relies on the trip count that the host passed.
void __ferry_check_grid_covers(uint32_t iterations) {
  if (gridBlocks() * blockThreads() < iterations) __builtin_trap();
}

uint64_t __ferry_divide_index(uint64_t dividend, uint64_t divisor, int32_t is_signed) {
  if (__builtin_expect((dividend | divisor) >> 32 == 0, true))
    return static_cast<uint32_t>(dividend) / static_cast<uint32_t>(divisor);
  auto negative = [=](uint64_t value) { return is_signed && static_cast<int64_t>(value) < 0; };
  uint64_t quotient =
      divideLong(negative(dividend) ? -dividend : dividend, negative(divisor) ? -divisor : divisor);
  return negative(dividend ^ divisor) ? -quotient : quotient;
}

}  // extern "C"

}  // namespace ferry::devicert
