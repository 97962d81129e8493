#include "runtime/core/directives/backlog.h"

#include <utility>

namespace ferry::runtime {

void Backlog::add(Operation& operation, const RegionEnd& end) {
  device_ = &operation.device;
  if (size_ == regions_.size()) regions_.emplace_back();
  Region& region = regions_[size_++];
  region.site = operation.site();
  region.event.reset();
  if (operation.traced) region.event.emplace(operation.event()).clauses = {};
  region.end = end;
  region.clauses.clear();
  if (end.has_exit) region.clauses = operation.work.clauses;
}

void Backlog::settleRegions() {
  for (Region& region : std::span(regions_).first(std::exchange(size_, 0))) {
    Operation operation(events::DirectiveKind::Target, *device_, region.site,
                        region.event.has_value());
    operation.work.clauses.swap(region.clauses);
    operation.resume(region.event, [&] { region.end.complete(operation); });
  }
}

}  // namespace ferry::runtime
