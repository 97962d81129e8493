// With `schedule` or `dist_schedule` on `distribute parallel do`, Flang's host code shares the loop
// among only the teams or only the threads, and the others repeat it. This drops those clauses, so
// that the loop is static, as on a device.
#include "compiler/flang/fir/ir.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {

void dropCombinedSchedules(Unit& unit) {
  for (omp::WsloopOp loop : nested<omp::WsloopOp>(unit.module)) {
    auto distribute = dyn_cast<omp::DistributeOp>(loop->getParentOp());
    if (!distribute) continue;
    distribute.getDistScheduleChunkSizeMutable().clear();
    distribute.setDistScheduleStatic(false);
    loop.getScheduleChunkMutable().clear();
    loop.removeScheduleKindAttr();
    loop.removeScheduleModAttr();
    loop.setScheduleSimd(false);
  }
}

}  // namespace ferry::flang
