// Flang moves the reduction of a `loop` to the `teams` around it, and leaves the descriptor that it
// made for an array behind, inside the construct. This brings that out too.
#include "compiler/flang/fir/constructs.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

void hoist(Value value, omp::TeamsOp teams) {
  Operation* source = value.getDefiningOp();
  if (!source || !teams->isProperAncestor(source)) return;
  for (Value operand : source->getOperands()) hoist(operand, teams);
  source->moveBefore(teams);
}

}  // namespace

void hoistTeamsOperands(Unit& unit) {
  for (omp::TeamsOp teams : nested<omp::TeamsOp>(unit.module)) {
    for (const Reduction& reduction : reductionsOf(teams)) {
      Value variable = reduction.original();
      hoist(variable, teams);
      // The store that fills it may have been redirected to the teams' copy.
      for (Value address : {variable, Value(reduction.copy)})
        for (Operation* user : llvm::make_early_inc_range(address.getUsers()))
          if (auto store = dyn_cast<fir::StoreOp>(user); store && store->getParentOp() == teams &&
                                                         isResultOf<fir::AllocaOp>(variable) &&
                                                         isDescriptor(store.getValue().getType())) {
            hoist(store.getValue(), teams);
            store->moveBefore(teams);
            store.getMemrefMutable().assign(variable);
          }
    }
  }
}

}  // namespace ferry::flang
