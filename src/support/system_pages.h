// The system's pages are 4 KiB on x86, and 4, 16 or 64 KiB on Arm.
#pragma once

#include <unistd.h>

#include <cstddef>
#include <cstdint>

namespace ferry {

inline size_t systemPageBytes() { return getpagesize(); }

inline uintptr_t pageBelow(uintptr_t address) { return address & -systemPageBytes(); }
inline uintptr_t pageAbove(uintptr_t address) { return pageBelow(address + systemPageBytes() - 1); }

}  // namespace ferry
