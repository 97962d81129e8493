// The extent in memory of a reduction's array, on the device and on the host.
#pragma once

#include "compiler/flang/fir/constructs.h"

namespace ferry::flang {

// The numbers that an array holds: a complex element has two.
struct Parts {
  Type type;
  int64_t bytes = 0;  // 0 unless they are integers or reals of 4 or 8 bytes

  explicit Parts(Value array);
  bool areReal() const { return isa<mlir::FloatType>(type); }
};

// Gaps included. A stride may be negative, so it need not start at the first element.
struct Span {
  Value first;   // !fir.ref<i8>
  Value offset;  // i64
  Value bytes;   // i64
};
Span spanOf(Builder& builder, Value array);

bool hasUnknownSize(Value array);

// The runtime sets memory aside for each real array of unknown size that a kernel's teams sum or
// multiply, so passArrayCounts makes the count of its parts an argument of the kernel. This returns
// that argument; null if there is none.
Value hostCountOf(const Reduction& of_teams);

}  // namespace ferry::flang
