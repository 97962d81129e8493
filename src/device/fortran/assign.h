#pragma once

#include "device/fortran/support.h"

namespace ferry::fortranrt {

// Fortran's intrinsic assignment: `from` may be a scalar, and may overlap `to`.
void assignElements(const Descriptor& to, const Descriptor& from, Place place);

// Blanks fill the rest of a longer character variable.
inline void copyPadded(char* to, uint64_t to_bytes, const char* from, uint64_t from_bytes) {
  uint64_t common = to_bytes < from_bytes ? to_bytes : from_bytes;
  copyBytes(to, from, common);
  for (uint64_t i = common; i < to_bytes; i++) to[i] = ' ';
}

}  // namespace ferry::fortranrt
