#pragma once

#include "abi/fortran_descriptor.h"

namespace ferry::fortranrt {

using namespace abi::fortran;

struct Text {
  const char* letters;
  uint64_t length;

  // Fortran compares texts as if blanks followed the shorter one.
  unsigned char operator[](uint64_t index) const { return index < length ? letters[index] : ' '; }
};

inline Text textOf(const Descriptor& array, int64_t position = 0) {
  return {array.at(position), array.element_bytes};
}

inline int compareText(Text a, Text b) {
  for (uint64_t i = 0; i < a.length || i < b.length; i++)
    if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
  return 0;
}

}  // namespace ferry::fortranrt
