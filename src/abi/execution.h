// What the GPU passes and the device runtime agree on.
#pragma once

#include <stdint.h>

namespace ferry::abi {

// How the threads of a kernel start.
enum class Execution : uint32_t {
  // One thread runs the team's sequential code, and the others wait for its parallel regions.
  Generic,
  // Every thread runs the sequential code, and all meet at the end of each parallel region.
  Spmd,
  // As Spmd, but nothing depends on the end of the kernel's one parallel region.
  SpmdWithoutJoin,
};

// The passes set stack space aside for these structures of the device runtime.
inline constexpr uint32_t kRegionBytes = 64;
inline constexpr uint32_t kDynamicLoopBytes = 48;
inline constexpr uint32_t kTaskHeaderBytes = 16;
inline constexpr uint32_t kTaskAlignment = 16;

}  // namespace ferry::abi
