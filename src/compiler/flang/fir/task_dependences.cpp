// The translation writes a task's dependences after it has made the target region around it a
// function, and so names the host's variable there. An address that the region computes is safe:
//
//   omp.task depend(%x)     -->     omp.task depend(address(integer(%x)))
#include "compiler/flang/fir/ir.h"
#include "compiler/flang/fir/missing_clauses.h"

namespace ferry::flang {

void computeDependencesInRegions(Unit& unit) {
  for (omp::TaskOp task : nested<omp::TaskOp>(unit.module)) {
    if (!task->getParentOfType<omp::TargetOp>()) continue;
    Builder builder(task);
    for (mlir::OpOperand& item : task.getDependVarsMutable())
      if (Type type = item.get().getType(); fir::isa_ref_type(type))
        item.set(builder.convert(builder.convert(item.get(), builder.getI64Type()), type));
  }
}

}  // namespace ferry::flang
