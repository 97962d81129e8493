#pragma once

#include "sanitizer/types.h"

namespace ferry::sanitizer {

// Flang's descriptor, which starts as ISO_Fortran_binding.h's does.
struct FortranDescriptor {
  struct Dimension {
    int64_t lower_bound, extent, stride;
  };

  Address base;
  size_t element_bytes;
  int32_t version;
  uint8_t rank, type, attribute, extra;
  Dimension dimensions[15];  // only `rank` of them are there

  // Calls visit(range) for each contiguous part of the data.
  template <typename Visit>
  void forEachPart(Visit visit) const {
    if (base == 0) return;
    size_t bytes = element_bytes;
    int contiguous = 0;
    for (; contiguous < rank && dimensions[contiguous].stride == static_cast<int64_t>(bytes);
         contiguous++)
      bytes *= std::max<int64_t>(dimensions[contiguous].extent, 0);
    if (bytes > 0) walk({base, bytes}, contiguous, rank, visit);
  }

 private:
  template <typename Visit>
  void walk(Range part, int contiguous, int count, Visit& visit) const {
    if (count == contiguous) return visit(part);
    const Dimension& outermost = dimensions[count - 1];
    for (int64_t index = 0; index < outermost.extent; index++)
      walk({part.begin + index * outermost.stride, part.bytes}, contiguous, count - 1, visit);
  }
};

}  // namespace ferry::sanitizer
