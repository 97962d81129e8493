// Questions about an array's shape whose dimension is not a constant.
#include "device/fortran/support.h"

namespace ferry::fortranrt {

extern "C" {

int64_t _FortranASize(const Descriptor& array, const char* /*file*/, int /*line*/) {
  return array.size();
}

int64_t _FortranASizeDim(const Descriptor& array, int dim, const char* /*file*/, int /*line*/) {
  return array.dim(dim - 1).extent;
}

int64_t _FortranALboundDim(const Descriptor& array, int dim, const char* /*file*/, int /*line*/) {
  return array.dim(dim - 1).extent > 0 ? array.dim(dim - 1).lower : 1;
}

bool _FortranAIsContiguousUpTo(const Descriptor& array, int dimensions) {
  int64_t expected = array.element_bytes;
  bool contiguous = true;
  for (int i = 0; i < array.rank && i < dimensions; i++) {
    contiguous &= array.dim(i).stride == expected || array.dim(i).extent == 1;
    expected *= array.dim(i).extent;
  }
  return contiguous || expected == 0;
}

bool _FortranAIsContiguous(const Descriptor& array) {
  return _FortranAIsContiguousUpTo(array, array.rank);
}

}  // extern "C"

}  // namespace ferry::fortranrt
