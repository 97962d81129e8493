#include "runtime/core/directives/region.h"

#include <algorithm>
#include <functional>

#include "abi/reduction.h"
#include "runtime/core/directives/clauses.h"
#include "runtime/core/directives/components.h"
#include "runtime/core/directives/direct_arguments.h"
#include "runtime/core/directives/region_end.h"
#include "runtime/core/host_openmp.h"
#include "runtime/hal/grid_shape.h"

namespace ferry::runtime {
namespace {

using mapping::Construct;

class Region {
 public:
  Region(Operation& operation, const KernelHandle& kernel, const hal::LaunchRequest& request)
      : operation_(operation),
        work_(operation.work),
        kernel_(kernel),
        request_(request),
        shape_(kernel.kernel->shape(request)) {}

  void run(const abi::Items& items, Backlog* backlog) {
    const abi::KernelInfo& info = *kernel_.info;
    expandItems(items, events::DirectiveKind::Target, work_.clauses);
    scratch_ = operation_.stream.scratch(
        info.scratch_bytes + shape_.teams * info.scratch_bytes_per_team, sumBytes(info));
    end_.services = kernel_.services;
    if (!work_.clauses.empty()) enter(backlog != nullptr);
    launch();
    if (flight_) operation_.enqueue(work_.foreseen_exit);
    operation_.stream.noteKernelQueued();
    if (backlog && !flight_ && runsAhead()) return backlog->add(operation_, end_);
    end_.complete(operation_, flight_ ? &*flight_ : nullptr);
  }

 private:
  // Whether the host may go on while the device works.
  bool runsAhead() const {
    return !operation_.device.info().synchronous && !operation_.steps_wanted;
  }

  void enter(bool in_task) {
    LockedData data = operation_.lockData();
    addComponents(work_.clauses, events::DirectiveKind::EnterData, data->table,
                  operation_.device.setup().mode);
    if (!operation_.steps_wanted) takeOutDirectArguments(data, runsAhead() && !in_task);
    data->planner.enter(work_.clauses, Construct::Region, work_.plan);
    bool flies = runsAhead() && mayCopy();
    if (flies)
      operation_.prepareEntries();
    else
      operation_.carryOut(data);
    end_.privates.place(operation_, data);
    end_.has_exit = flies || work_.plan.holds_storage || !end_.privates.empty();
    if (flies) takeOff(std::move(data), in_task);
  }

  size_t sumBytes(const abi::KernelInfo& info) const {
    size_t bytes = info.sum_bytes;
    if (info.sum_counts.empty()) return bytes;
    uint32_t parameter = 0;
    for (const mapping::Clause& clause : work_.clauses)
      if (clause.has(abi::map::kKernelParameter))
        bytes += std::ranges::count(info.sum_counts, ++parameter) * clause.base * abi::kSumBytes;
    return bytes;
  }

  // Regions that run side by side and reduce into one variable must meet in one mapping of it.
  void takeOutDirectArguments(LockedData& data, bool may_lend) {
    const abi::KernelInfo& info = *kernel_.info;
    if (!info.descriptors.empty()) takeOutDescriptors(info, work_.clauses, data->table);
    if (may_lend && !info.results.empty() && !host_openmp::inParallel() &&
        operation_.device.setup().mode == mapping::MemoryMode::Copy)
      results_.takeOut(info, work_.clauses, data->table);
  }

  // Whether the region copies on the way in, or can be expected to on the way out.
  bool mayCopy() const {
    auto always_copies_back = [](const mapping::Clause& clause) {
      return clause.has(abi::map::kAlways) && clause.has(abi::map::kFrom);
    };
    return work_.plan.copied_bytes != 0 || !results_.empty() ||
           std::ranges::any_of(work_.plan.created, std::not_fn(&mapping::Entry::inPlace)) ||
           std::ranges::any_of(work_.clauses, always_copies_back);
  }

  // The copies in, the kernel and the copies back are queued together, and waited for once.
  void takeOff(LockedData data, bool in_task) {
    Stream& stream = operation_.stream;
    data->planner.foreseeExit(work_.clauses, work_.foreseen_exit);
    flight_.emplace(std::move(data), work_.plan);
    // A kernel of the same chain may be writing to host memory that is about to be read.
    if (stream.hasKernelsQueued()) stream.finish();
    operation_.enqueue(work_.plan);
    bool alone = !in_task && operation_.device.hasOneStream() && !host_openmp::inParallel();
    if (!alone && !work_.plan.created.empty())
      flight_->copiesInUntil(stream.mark(), work_.foreseen_exit);
    results_.lend(stream);
  }

  void launch() {
    std::vector<uint64_t>& arguments = work_.arguments;
    arguments.clear();
    arguments.push_back(scratch_);
    for (const mapping::Clause& clause : work_.clauses)
      if (clause.has(abi::map::kKernelParameter)) arguments.push_back(clause.translated);
    if (!kernel_.info->descriptors.empty())
      appendDescriptors(*kernel_.info, work_.clauses, arguments);
    if (arguments.size() != kernel_.info->parameters) [[unlikely]]
      fail(
          "the host passes {} arguments to this region and the device expects {}; check that no "
          "#if gives the two sides different code",
          arguments.size() - 1, kernel_.info->parameters - 1);
    auto enqueue = [&] { operation_.stream.queue().launch(*kernel_.kernel, shape_, arguments); };
    if (!operation_.traced) [[likely]]
      return enqueue();
    operation_.stream.journal().addLaunch(operation_.event(),
                                          {kernel_.info, request_, shape_, arguments}, enqueue);
  }

  Operation& operation_;
  Workspace& work_;
  const KernelHandle& kernel_;
  const hal::LaunchRequest& request_;
  const hal::LaunchShape shape_;
  mapping::Address scratch_ = 0;
  Results results_;
  std::optional<Flight> flight_;
  RegionEnd end_;
};

}  // namespace

void runRegion(Device& device, const CallSite& site, const void* address, const abi::Items& items,
               const hal::LaunchRequest& request, Backlog* backlog) {
  Operation operation(events::DirectiveKind::Target, device, site);
  KernelHandle kernel = operation.stream.kernel(address);
  if (kernel.strided_variant && hal::needsStridedVariant(request))
    kernel = {kernel.strided_variant, &kernel.strided_variant->info(), kernel.services};
  else if (kernel.wide_variant && hal::suitsWideVariant(*kernel.info, request))
    kernel = {kernel.wide_variant, &kernel.wide_variant->info(), kernel.services};
  kernel.services->beforeKernel();
  operation.run(items, kernel.info,
                [&] { Region(operation, kernel, request).run(items, backlog); });
}

}  // namespace ferry::runtime
