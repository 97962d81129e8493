#include "runtime/core/directives/region_end.h"

#include "runtime/core/directives/components.h"

namespace ferry::runtime {

void RegionEnd::exit(Operation& operation, Flight* flight) const {
  Workspace& work = operation.work;
  LockedData data = flight ? flight->land() : operation.device.data();
  bool waited = !data->in_flight.empty() && Flight::awaitOthers(data, work.clauses);
  if (operation.traced) privates.reportRelease(operation);
  privates.release(data);
  addComponents(work.clauses, events::DirectiveKind::ExitData, data->table,
                operation.device.setup().mode);
  data->planner.exit(work.clauses, mapping::Construct::Region, work.plan);
  // What was foreseen has been copied, and is still fresh unless another thread has had the lock.
  // There is more to copy if one has left this region with the last reference to something.
  if (flight && !waited && work.plan.to_host == work.foreseen_exit.to_host) {
    work.plan.to_host.clear();
    work.plan.copied_bytes = 0;
  }
  operation.carryOut(data);
}

}  // namespace ferry::runtime
