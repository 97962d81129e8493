// The statements that update the private copy of a reduction's array.
#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// The assignment of one element.
struct ArrayUpdate {
  fir::Op assign;
  std::vector<fir::Op> steps;  // in order, from the load of the old value to the new one

  // Whether it has the form a(i) = a(i) + x - y ..., or for reals a(i) = a(i) * x / y ...
  bool onlyAdds() const;
  bool onlyMultiplies() const;
  // Makes such an update start from zero or one, and returns what it then assigns.
  fir::Value contribution(bool multiplies) const;
  void makeAtomic() const;
};

// The operations that do more with the copy than address, load or assign its elements, each with
// the operand by which it has the copy.
std::vector<std::pair<fir::Op, fir::Value>> otherUsesOf(fir::Value copy);

// Turns whole-array updates into loops first. Fails on a use of the copy that is not an update.
std::vector<ArrayUpdate> updatesOf(fir::Value copy);

}  // namespace ferry::driver
