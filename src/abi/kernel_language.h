// What the plug-in, the passes and the runtimes agree on for LLVM's kernel-language extension.
//
// A bare kernel is launched as a plain one-dimensional league. Its region starts with a call that
// names the six sizes, from which the passes work out each index:
//
//   __ferry_bare_kernel(grid x, y, z, block x, y, z)
#pragma once

#include <stdint.h>

namespace ferry::abi {

inline constexpr char kBareKernelMark[] = "__ferry_bare_kernel";
inline constexpr unsigned kGridDimensions = 3;

// On the cpu device, the section of the variables that each team has a copy of.
inline constexpr char kTeamSection[] = "ferry_team";
inline constexpr uint32_t kCpuWarpLanes = 32;
inline constexpr uint32_t kMostDynamicTeamBytes = 227 << 10;  // as much as any GPU has

// The lane whose value a shuffle down gives, within groups of `width` lanes.
[[gnu::always_inline]] constexpr uint32_t laneBelow(uint32_t lane, uint32_t delta, uint32_t width) {
  return delta < width - (lane & (width - 1)) ? lane + delta : lane;
}

}  // namespace ferry::abi
