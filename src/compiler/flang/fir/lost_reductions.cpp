// Warns of a `teams` reduction whose result OpenMP throws away.
#include "compiler/flang/fir/constructs.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {

void warnOfLostReductions(Unit& unit) {
  for (omp::TeamsOp teams : nested<omp::TeamsOp>(unit.module)) {
    for (const Reduction& reduction : reductionsOf(teams)) {
      hlfir::DeclareOp variable = declarationOf(reduction.original());
      if (!variable || !targetOperandOf(variable.getMemref())) continue;
      if (omp::MapInfoOp map = mapOf(variable.getMemref()); !map || isByValue(map))
        warn(unit, teams,
             fmt::format("the result of this reduction is lost, since '{0}' is firstprivate on the "
                         "target construct; add 'map(tofrom: {0})' there",
                         nameOf(variable)));
    }
  }
}

}  // namespace ferry::flang
