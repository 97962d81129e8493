#include "driver/fortran/repairs/section_offsets.h"

namespace ferry::driver {

void repairSectionOffsets(const fir::Module& host) {
  constexpr size_t kExtent = 2, kStride = 3;  // operand segments of omp.map.bounds
  for (fir::Op bounds : host.root().nested("omp.map.bounds")) {
    fir::Values stride = bounds.segment(kStride);
    // It gives a dimension's lower bound, extent and stride.
    fir::Op dimension = stride.empty() ? fir::Op() : stride.front().definition();
    bool single_subscript = bounds.segment(0) == bounds.segment(1);
    if (single_subscript && dimension.is("fir.box_dims"))
      bounds.setSegment(kExtent, {dimension.result(1)});
  }
}

}  // namespace ferry::driver
