#include "tools/profile/summary.h"

#include <algorithm>

#include "abi/kernel_name.h"
#include "runtime/hal/grid_shape.h"

namespace ferry::tools {
namespace {

template <typename Key, typename Totals>
std::vector<Totals> longestFirst(const std::map<Key, Totals>& table) {
  std::vector<Totals> list;
  list.reserve(table.size());
  for (const auto& [key, totals] : table) list.push_back(totals);
  std::ranges::sort(list, std::greater(), &Totals::time);
  return list;
}

}  // namespace

std::optional<double> achievedOccupancy(const profile::Process& process,
                                        const profile::Launch& launch) {
  const profile::Device& device = process.devices.at(launch.device);
  const profile::Kernel& kernel = process.kernels[launch.kernel];
  abi::Arch arch = abi::parseArch(device.arch);
  if (!arch.isGpu()) return std::nullopt;
  abi::KernelInfo info{.registers = kernel.registers, .shared_bytes = kernel.shared_bytes};
  double resident = static_cast<double>(hal::residentTeams(arch, info, launch.threads));
  double teams = std::min(resident * device.compute_units, static_cast<double>(launch.teams));
  double capacity = static_cast<double>(device.compute_units) * device.threads_per_unit;
  return std::min(1.0, teams * launch.threads / std::max(capacity, 1.0));
}

void Summary::consume(const profile::Process& process, const profile::Record& record) {
  if (const auto* launch = std::get_if<profile::Launch>(&record)) {
    KernelTotals& totals = totalsOf(process, *launch);
    totals.calls++;
    totals.time += launch->duration;
    totals.migrated_pages += launch->migrated_pages;
    if (totals.calls > 1 && launch->duration <= totals.longest) return;
    totals.longest = launch->duration;
    totals.occupancy = achievedOccupancy(process, *launch);
    // On the cpu device a launch's shape is only a bound, unless the kernel can tell it.
    if (!totals.occupancy && process.details[launch->kernel].max_threads == 0) return;
    totals.teams = launch->teams;
    totals.threads = launch->threads;
  } else if (const auto* copy = std::get_if<profile::Copy>(&record)) {
    VariableTotals& totals = totalsOf(process, copy->site);
    totals.copies++;
    totals.time += copy->duration;
    bool from_device = copy->direction == hal::Direction::DeviceToHost;
    (from_device ? totals.bytes_from_device : totals.bytes_to_device) += copy->bytes;
  } else if (const auto* allocation = std::get_if<profile::Allocate>(&record)) {
    totalsOf(process, allocation->site).allocations++;
  }
}

void Summary::processEnds(const profile::Process& /*process*/) {
  kernel_of_.clear();
  variable_of_.clear();
}

KernelTotals& Summary::totalsOf(const profile::Process& process, const profile::Launch& launch) {
  KernelTotals*& totals = kernel_of_[{launch.device, launch.kernel}];
  if (totals) return *totals;
  const profile::Kernel& kernel = process.kernels[launch.kernel];
  const std::string& arch = process.devices.at(launch.device).arch;
  std::string title = abi::kernelTitle(kernel.name, process.details[launch.kernel].body_function);
  totals = &kernels_
                .try_emplace({kernel.name, arch},
                             KernelTotals{.kernel = kernel, .title = title, .arch = arch})
                .first->second;
  return *totals;
}

VariableTotals& Summary::totalsOf(const profile::Process& process, uint32_t site) {
  VariableTotals*& totals = variable_of_[site];
  if (totals) return *totals;
  const profile::Site& place = process.sites[site];
  totals = &variables_.try_emplace({place.file, place.line, place.variable}, VariableTotals{place})
                .first->second;
  return *totals;
}

std::vector<KernelTotals> Summary::kernels() const {
  std::vector<KernelTotals> list = longestFirst(kernels_);
  for (KernelTotals& totals : list) {
    const profile::Kernel& kernel = totals.kernel;
    auto end = variables_.lower_bound({kernel.file, kernel.line + 1, ""});
    for (auto it = variables_.lower_bound({kernel.file, kernel.line, ""});
         it != end && it != variables_.end(); ++it) {
      totals.bytes_to_device += it->second.bytes_to_device;
      totals.bytes_from_device += it->second.bytes_from_device;
    }
  }
  return list;
}

std::vector<VariableTotals> Summary::variables() const { return longestFirst(variables_); }

}  // namespace ferry::tools
