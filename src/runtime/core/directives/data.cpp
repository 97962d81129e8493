#include "runtime/core/directives/data.h"

#include "runtime/core/directives/clauses.h"
#include "runtime/core/directives/components.h"
#include "runtime/core/directives/strided.h"

namespace ferry::runtime {
namespace {

using events::DirectiveKind;

// For use_device_ptr and use_device_addr. Mappers add clauses, but none that asks for an address.
void returnAddresses(const abi::Items& items, std::span<const mapping::Clause> clauses) {
  auto clause = clauses.begin();
  for (uint32_t index = 0; index < items.count; index++) {
    if (!(items.types[index] & abi::map::kReturnAddress)) continue;
    while (!clause->has(abi::map::kReturnAddress)) ++clause;
    items.bases[index] = reinterpret_cast<void*>(clause++->translated);
  }
}

}  // namespace

void runDataDirective(DirectiveKind kind, Device& device, const CallSite& site,
                      const abi::Items& items) {
  Operation operation(kind, device, site);
  operation.run(items, nullptr, [&] {
    Workspace& work = operation.work;
    expandItems(items, kind, work.clauses);
    if (kind == DirectiveKind::Update) refuseLostStrides(items);
    LockedData data = operation.lockData();
    addComponents(work.clauses, kind, data->table, device.setup().mode);
    if (kind == DirectiveKind::EnterData) {
      data->planner.enter(work.clauses, mapping::Construct::Data, work.plan);
      returnAddresses(items, work.clauses);
    } else if (kind == DirectiveKind::ExitData) {
      data->planner.exit(work.clauses, mapping::Construct::Data, work.plan);
    } else {
      data->planner.update(work.clauses, work.plan);
    }
    operation.carryOut(data);
  });
}

}  // namespace ferry::runtime
