// Who made an access, in the terms of threads.h, packed into a word.
//
// Units are hashed. Two that collide look like one, which can hide a race but never invent one.
#pragma once

#include "sanitizer/types.h"

namespace ferry::sanitizer {

using Label = uint64_t;

namespace label {

inline constexpr Label kLocked = 1;
// These two are where a site's flags have them.
inline constexpr Label kAtomic = Site::kAtomic;
inline constexpr Label kSite = Site::kNumber;
inline constexpr unsigned kBytesShift = 4, kKernelShift = 16, kPhaseShift = 24;
inline constexpr unsigned kTeamUnitShift = 38, kThreadUnitShift = 51;
inline constexpr Label kBytes = Label{0xf} << kBytesShift;     // which of a cell's four
inline constexpr Label kKernel = Label{0xff} << kKernelShift;  // zero for no access
// With every bit set, the phase is past counting, and the unit is several.
inline constexpr Label kPhase = Label{0x3fff} << kPhaseShift;
inline constexpr Label kTeamUnit = Label{0x1fff} << kTeamUnitShift;
inline constexpr Label kThreadUnit = Label{0x1fff} << kThreadUnitShift;

// Never "several", and different for neighbours.
inline Label hashed(uint32_t unit) { return Label{unit * 0x9e3779b1U} * 0x1fff >> 32; }

}  // namespace label
}  // namespace ferry::sanitizer
