// Flang cannot translate `depend` on a data directive. With `nowait`, the directive's task gets its
// dependences through a call of the runtime just before it. Without, an empty task waits for them.
#include "compiler/flang/fir/maps/directive_device.h"
#include "compiler/flang/fir/maps/steps.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

// As libomp numbers them.
int64_t numberOf(omp::ClauseTaskDepend kind) {
  switch (kind) {
    case omp::ClauseTaskDepend::taskdependin: return 1;
    case omp::ClauseTaskDepend::taskdependmutexinoutset: return 4;
    case omp::ClauseTaskDepend::taskdependinoutset: return 8;
    default: return 3;
  }
}

template <typename Directive>
void lower(Directive directive, Unit& unit) {
  if (directive.getDependVars().empty()) return;
  Builder builder(directive);
  if (directive.getNowait()) {
    // A directive whose `if` is false makes no task, so the host stands in as its device.
    if (directive.getIfExpr()) {
      directive.getDeviceMutable().assign(deviceOf(directive));
      directive.getIfExprMutable().clear();
    }
    for (auto [item, kind] : llvm::zip(directive.getDependVars(), directive.getDependKindsAttr()))
      builder.call(
          unit, "__ferry_next_task_depends_on",
          {builder.convert(item, builder.bytePointer()),
           builder.integer(numberOf(cast<omp::ClauseTaskDependAttr>(kind).getValue()), 32)});
  } else {
    omp::TaskOperands clauses;
    clauses.dependVars = directive.getDependVars();
    clauses.dependKinds = llvm::to_vector(directive.getDependKindsAttr());
    clauses.ifExpr = builder.createBool(builder.loc, false);
    builder.createBlock(&builder.make<omp::TaskOp>(clauses).getRegion());
    builder.make<omp::TerminatorOp>();
  }
  directive.getDependVarsMutable().clear();
  directive.removeDependKindsAttr();
}

}  // namespace

void lowerDataDependences(Unit& unit) {
  for (Operation* op : nested<omp::MapClauseOwningOpInterface>(unit.module)) {
    if (auto enter = dyn_cast<omp::TargetEnterDataOp>(op)) lower(enter, unit);
    if (auto exit = dyn_cast<omp::TargetExitDataOp>(op)) lower(exit, unit);
    if (auto update = dyn_cast<omp::TargetUpdateOp>(op)) lower(update, unit);
  }
}

}  // namespace ferry::flang
