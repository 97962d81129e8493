// Warns of a reduction whose result OpenMP throws away: one into a scalar that is firstprivate on
// the target construct, and that nothing in the region reads.
#include "compiler/flang/fir/constructs.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

bool endsWithRegion(hlfir::DeclareOp variable) {
  omp::MapInfoOp map = mapOf(variable.getMemref());
  return targetOperandOf(variable.getMemref()) && (!map || isByValue(map));
}

bool isRead(hlfir::DeclareOp variable) {
  return llvm::any_of(variable->getUses(), [](mlir::OpOperand& use) {
    auto assign = dyn_cast<hlfir::AssignOp>(use.getOwner());
    return assign ? assign.getRhs() == use.get() : reductionsOf(use.getOwner()).empty();
  });
}

}  // namespace

void warnOfLostReductions(Unit& unit) {
  llvm::DenseSet<Operation*> named;
  for (Operation* construct : nested<omp::BlockArgOpenMPOpInterface>(unit.module))
    for (const Reduction& reduction : reductionsOf(construct))
      if (hlfir::DeclareOp variable = declarationOf(reduction.original());
          variable && endsWithRegion(variable) && !isRead(variable) &&
          named.insert(variable).second)
        warn(unit, construct,
             fmt::format("the result of this reduction is lost, since '{0}' is firstprivate on the "
                         "target construct; add 'map(tofrom: {0})' there",
                         nameOf(variable)));
}

}  // namespace ferry::flang
