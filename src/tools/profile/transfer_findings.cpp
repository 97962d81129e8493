#include "tools/profile/transfer_findings.h"

#include <fmt/core.h>

namespace ferry::tools {
namespace {

using events::DirectiveKind;

// Scalars and Fortran descriptors cross with most launches, and cost next to nothing.
constexpr uint64_t kSmallestReported = 128;
// Bounds the memory that a run of ever new addresses takes. Forgetting only hides findings.
constexpr size_t kMostRanges = 400'000;

}  // namespace

void TransferFindings::consume(const profile::Process& process, const profile::Record& record) {
  process_ = &process;
  std::visit([this](const auto& each) { on(each); }, record);
}

TransferFindings::History& TransferFindings::historyOf(DeviceState& device, uint64_t host,
                                                       uint64_t bytes) {
  if (device.ranges.size() >= kMostRanges) device.ranges.clear();
  return device.ranges[{host, bytes}];
}

TransferFindings::Allocation* TransferFindings::allocationAt(DeviceState& device, uint64_t host) {
  auto after = device.allocations.upper_bound(host);
  if (after == device.allocations.begin()) return nullptr;
  auto& [begin, allocation] = *std::prev(after);
  return host - begin < allocation.made.bytes ? &allocation : nullptr;
}

void TransferFindings::on(const profile::Allocate& allocate) {
  if (allocate.host == 0 || allocate.bytes < kSmallestReported) return;
  DeviceState& device = devices_[allocate.device];
  // Another variable may have come to live at the same address.
  std::optional<uint32_t> before =
      std::exchange(historyOf(device, allocate.host, allocate.bytes).allocated_by, allocate.site);
  bool repeated =
      before && process_->sites[*before].variable == process_->sites[allocate.site].variable;
  device.allocations[allocate.host] = {
      .made = {allocate.site, allocate.bytes, allocate.duration, device.launches},
      .repeated = repeated};
}

void TransferFindings::on(const profile::Free& free) {
  DeviceState& device = devices_[free.device];
  auto found = device.allocations.find(free.host);
  if (found == device.allocations.end()) return;
  found->second.made.time += free.duration;
  retire(device, free.host, found->second);
  device.allocations.erase(found);
}

void TransferFindings::on(const profile::Copy& copy) {
  if (copy.host == 0 || copy.bytes < kSmallestReported) return;
  DeviceState& device = devices_[copy.device];
  bool to_device = copy.direction == hal::Direction::HostToDevice;
  (to_device ? sites_[copy.site].sends : sites_[copy.site].fetches) = true;
  if (isRedundant(device, copy) || !to_device) return;
  retireCopies(device, copy.host, copy.bytes);
  if (device.sent.size() >= kMostRanges) device.sent.clear();
  device.sent[copy.host] = {copy.site, copy.bytes, copy.duration, device.launches};
}

void TransferFindings::on(const profile::Launch& launch) {
  DeviceState& device = devices_[launch.device];
  device.launches++;
  if (device.addresses_escaped) device.last_use_of_all = device.launches;
  for (uint64_t host : launch.reaches)
    if (Allocation* allocation = allocationAt(device, host)) allocation->last_use = device.launches;
}

void TransferFindings::on(const profile::Escape& escape) {
  DeviceState& device = devices_[escape.device];
  device.addresses_escaped = true;
  if (escape.to_program) device.last_use_of_all = ++device.launches;
}

bool TransferFindings::isRedundant(DeviceState& device, const profile::Copy& copy) {
  History& history = historyOf(device, copy.host, copy.bytes);
  if (history.content != copy.content) history = {copy.content, false, false, history.allocated_by};
  bool to_device = copy.direction == hal::Direction::HostToDevice;
  bool came_the_other_way = to_device ? history.crossed_from_device : history.crossed_to_device;
  bool went_this_way =
      std::exchange(to_device ? history.crossed_to_device : history.crossed_from_device, true);
  std::optional<Waste> waste;
  if (to_device && went_this_way)
    waste = Waste::SentAgain;
  else if (came_the_other_way)
    waste = to_device ? Waste::ResentUnchanged : Waste::ReturnedUnchanged;
  else if (went_this_way)
    waste = Waste::FetchedAgain;
  if (waste) charge(*waste, copy.site, copy.bytes, copy.duration);
  return waste.has_value();
}

// The copies that lie inside a range whose bytes on the device are about to be lost.
void TransferFindings::retireCopies(DeviceState& device, uint64_t host, uint64_t bytes) {
  auto it = device.sent.lower_bound(host);
  for (; it != device.sent.end() && it->first - host < bytes; it = device.sent.erase(it)) {
    const Operation& copy = it->second;
    if (copy.bytes > bytes - (it->first - host)) continue;
    // Any kernel can read a declare-target variable, which has no allocation.
    const Allocation* allocation = allocationAt(device, it->first);
    uint64_t last_use =
        allocation ? std::max(allocation->last_use, device.last_use_of_all) : device.launches;
    if (last_use <= copy.launches) charge(Waste::UnusedTransfer, copy.site, copy.bytes, copy.time);
  }
}

void TransferFindings::retire(DeviceState& device, uint64_t host, const Allocation& allocation) {
  const Operation& made = allocation.made;
  retireCopies(device, host, made.bytes);
  if (allocation.repeated) charge(Waste::AllocatedAgain, made.site, made.bytes, made.time);
  if (std::max(allocation.last_use, device.last_use_of_all) <= made.launches)
    charge(Waste::UnusedAllocation, made.site, made.bytes, made.time);
}

void TransferFindings::charge(Waste waste, uint32_t site, uint64_t bytes, uint64_t time) {
  Cost& cost = sites_[site].waste[waste];
  cost.count++;
  cost.bytes += bytes;
  cost.time += time;
}

void TransferFindings::processEnds(const profile::Process& process) {
  process_ = &process;
  // A process that was cut short might still have used what it had on the device.
  for (auto& [number, device] : devices_) {
    if (!process.header.finished) break;
    for (const auto& [host, allocation] : device.allocations) retire(device, host, allocation);
    retireCopies(device, 0, UINT64_MAX);
  }
  for (const auto& [site, state] : sites_)
    for (const auto& [waste, cost] : state.waste)
      publish(process.sites[site], waste, cost, mapTypeOf(process.sites[site]));
  devices_.clear();
  sites_.clear();
}

// What one enclosing data region would need, from every copy of the variable in this file.
std::string_view TransferFindings::mapTypeOf(const profile::Site& site) const {
  bool sends = false, fetches = false;
  for (const auto& [number, state] : sites_) {
    const profile::Site& other = process_->sites[number];
    if (other.variable != site.variable || other.file != site.file) continue;
    sends |= state.sends;
    fetches |= state.fetches;
  }
  return sends ? (fetches ? "tofrom" : "to") : (fetches ? "from" : "alloc");
}

void TransferFindings::publish(const profile::Site& site, Waste waste, const Cost& cost,
                               std::string_view map_type) {
  const std::string& item = site.expression;
  bool update = site.kind == DirectiveKind::Update;
  std::string keep =
      fmt::format("keep it on the device: put `{}` around the code that repeats this directive",
                  directiveFor(site.file, fmt::format("target data map({}: {})", map_type, item)));
  if (map_type.ends_with("from"))
    keep += fmt::format(", and `{}` where the host needs it sooner",
                        directiveFor(site.file, fmt::format("target update from({})", item)));
  auto drop = [&](std::string_view way) {
    return fmt::format("remove `{}({})` from this update, or run it only after a change", way,
                       item);
  };
  auto report = [&](std::string_view kind, std::string_view problem, std::string advice) {
    Finding& finding = findings_.at(kind, site.file, site.line, site.variable);
    finding.problem = problem;
    finding.advice = std::move(advice);
    finding.count += cost.count;
    finding.bytes += cost.bytes;
    finding.wasted_time += cost.time;
  };
  switch (waste) {
    case Waste::SentAgain:
      return report("duplicate-transfer", "the same bytes go to the device again",
                    update ? drop("to") : keep);
    case Waste::FetchedAgain:
      return report("duplicate-transfer", "the same bytes come from the device again",
                    update ? drop("from") : keep);
    case Waste::ResentUnchanged:
      return report("round-trip", "it comes from the device, and goes back unchanged",
                    update ? drop("to") : keep);
    case Waste::ReturnedUnchanged:
      return report("round-trip", "it goes to the device, and comes back unchanged",
                    update ? drop("from")
                           : fmt::format("do not copy it back: use `map(to: {0})`, or "
                                         "`map(release: {0})` on `exit data`",
                                         item));
    case Waste::AllocatedAgain:
      return report("repeated-allocation", "it is allocated on the device again and again", keep);
    case Waste::UnusedAllocation:
      return report("unused-allocation", "no kernel can reach it while it is mapped",
                    fmt::format("remove `{}` from this directive", item));
    case Waste::UnusedTransfer:
      return report("unused-transfer", "it is replaced or freed before any kernel can read it",
                    update ? fmt::format("remove `to({})` from this update", item)
                           : fmt::format("use `map(alloc: {})`, or do not map it", item));
  }
}

}  // namespace ferry::tools
