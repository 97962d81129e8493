#include "runtime/core/directives/backlog.h"

#include <utility>

namespace ferry::runtime {

void Backlog::add(Operation& operation, const KernelHandle& kernel,
                  const PrivateArguments& privates, bool has_exit) {
  device_ = &operation.device;
  if (size_ == regions_.size()) regions_.emplace_back();
  Region& region = regions_[size_++];
  region.site = operation.site();
  region.kernel = kernel;
  region.privates = privates;
  region.clauses.clear();
  if (has_exit) region.clauses = operation.work.clauses;
}

void Backlog::settleRegions() {
  std::span<Region> regions = std::span(regions_).first(std::exchange(size_, 0));
  for (Region& region : regions) {
    Operation operation(events::DirectiveKind::Target, *device_, region.site, /*traced=*/false);
    operation.run({}, nullptr, [&] {
      if (&region == regions.data()) operation.stream.finish();
      region.kernel.services->kernelCompleted(operation.stream.queue());
      if (region.clauses.empty()) return;
      operation.work.clauses.swap(region.clauses);
      LockedData data = operation.lockData();
      region.privates.release(data);
      operation.planRegionExit(data);
      operation.carryOut(data);
    });
  }
}

}  // namespace ferry::runtime
