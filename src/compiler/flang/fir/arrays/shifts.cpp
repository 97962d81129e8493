// When Flang turns `cshift` or `eoshift` into loops, it reads an array whose lower bounds are
// not 1 at the wrong place. Neither depends on those bounds, so this gives it the array without
// them.
#include "compiler/flang/fir/ir.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {

void rebaseShiftedArrays(Unit& unit) {
  for (Operation* op : nested(unit.module)) {
    if (!isa<hlfir::CShiftOp, hlfir::EOShiftOp>(op)) continue;
    Value array = op->getOperand(0);
    if (isDescriptor(array.getType()))
      op->setOperand(0, Builder(op).make<fir::ReboxOp>(
                            fir::wrapInClassOrBoxType(valueType(array.getType()),
                                                      fir::isPolymorphicType(array.getType())),
                            array, Value(), Value()));
  }
}

}  // namespace ferry::flang
