#pragma once

#include "device/openmp/region.h"

namespace ferry::devicert {

// Waits for the other threads of the current parallel region, and makes their writes visible.
void teamBarrier();

// One thread calls this, and a block barrier follows, before a region starts that leaves some of
// the block's threads out.
void resetPartialBarrier();

}  // namespace ferry::devicert
