// The extent in memory of a reduction's array, on the device and on the host.
#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// The numbers that an array holds: a complex element has two.
struct Parts {
  std::string type;
  int64_t bytes = 0;  // 0 unless they are integers or reals of 4 or 8 bytes

  explicit Parts(fir::Value array);
  bool areReal() const { return type.starts_with('f'); }
};

// Gaps included. A stride may be negative, so it need not start at the first element.
struct Span {
  fir::Value first;   // !fir.ref<i8>
  fir::Value offset;  // i64
  fir::Value bytes;   // i64
};
Span spanOf(const fir::Builder& builder, fir::Value array);

bool hasUnknownSize(fir::Value array);

// The runtime sets memory aside for each real array of unknown size that a kernel's teams sum or
// multiply. This makes the count of its parts an argument of the kernel, so both sides need it.
void passArrayCounts(const fir::Module& module);
// The kernel's variable that holds the count, for an operand of omp.teams; null if there is none.
fir::Value hostCountOf(fir::Op teams, fir::Value array);

}  // namespace ferry::driver
