#pragma once

namespace ferry::listeners {

// Marks each directive as an NVTX or ROCTx range, for the vendors' profilers.
void installRanges();

}  // namespace ferry::listeners
