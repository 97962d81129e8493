// The statements that update the private copy of a reduction's array.
#pragma once

#include "compiler/flang/fir/ir.h"

namespace ferry::flang {

// The assignment of one element.
struct ArrayUpdate {
  hlfir::AssignOp assign;
  std::vector<Operation*> steps;  // in order, from the load of the old value to the new one

  // Whether it has the form a(i) = a(i) + x - y ..., or for reals a(i) = a(i) * x / y ...
  bool onlyAdds();
  bool onlyMultiplies();
  // Makes such an update start from zero or one, and returns what it then assigns.
  Value contribution(bool multiplies);
  void makeAtomic();
};

// The uses that do more with the copy than address, load or assign its elements.
std::vector<mlir::OpOperand*> otherUsesOf(Value copy);

// Turns whole-array updates into loops first. Fails on a use of the copy that is not an update.
std::vector<ArrayUpdate> updatesOf(Value copy);

}  // namespace ferry::flang
