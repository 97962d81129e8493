#include "runtime/checker/races/task_node.h"

#include "runtime/checker/report/explain.h"

namespace ferry::checker {
namespace {

using Layer = Footprint::Layer;
using Meeting = Footprint::Meeting;

std::optional<Meeting> flipped(std::optional<Meeting> meeting) {
  if (meeting) std::swap(meeting->ours, meeting->theirs);
  return meeting;
}

std::optional<Meeting> accessesMeet(const TaskNode& a, const TaskNode& b, int space) {
  Layer read{space, Use::Read}, write{space, Use::Write};
  for (auto [ours, theirs] : {std::pair(write, read), {write, write}, {read, write}})
    if (auto meeting = a.footprint.meet(ours, b.footprint, theirs)) return meeting;
  return std::nullopt;
}

// A directive's copies against accesses to host memory. Where the kernel touched the same bytes,
// its line says more than the directive's. A copy back of bytes that the kernel left alone changes
// nothing for a reader.
std::optional<Meeting> copiesMeetHost(const TaskNode& target, const TaskNode& other) {
  const Footprint& ours = target.footprint;
  Layer sent{target.device, Use::Sent}, fetched{target.device, Use::Fetched};
  Layer host_read{kHostSpace, Use::Read}, host_write{kHostSpace, Use::Write};
  Layer kernel_read{target.device, Use::Read}, kernel_write{target.device, Use::Write};
  std::optional<Meeting> meeting = ours.meet(kernel_write, other.footprint, host_read, fetched);
  if (!meeting) meeting = ours.meet(kernel_write, other.footprint, host_write, fetched);
  if (!meeting) meeting = ours.meet(kernel_read, other.footprint, host_write, sent);
  if (!meeting) meeting = ours.meet(fetched, other.footprint, host_write);
  if (!meeting && !target.has_kernel) meeting = ours.meet(sent, other.footprint, host_write);
  if (!meeting && !target.has_kernel) meeting = ours.meet(fetched, other.footprint, host_read);
  return meeting;
}

// Whether the maps of two regions copy at all depends on their timing, and their kernels have been
// compared. So only a data directive's copies count here.
std::optional<Meeting> copiesMeetDevice(const TaskNode& data, const TaskNode& other) {
  if (data.has_kernel || data.device != other.device) return std::nullopt;
  auto meet = [&](Use ours, Use theirs) {
    return data.footprint.meet({data.device, ours}, other.footprint, {data.device, theirs});
  };
  std::optional<Meeting> meeting = meet(Use::Sent, Use::Read);
  if (!meeting) meeting = meet(Use::Sent, Use::Write);
  if (!meeting) meeting = meet(Use::Fetched, Use::Write);
  if (!meeting && !other.has_kernel) meeting = meet(Use::Sent, Use::Fetched);
  return meeting;
}

// A kernel's result that goes to another device by way of the host.
std::optional<Meeting> crossesDevices(const TaskNode& writer, const TaskNode& reader) {
  if (writer.device == reader.device) return std::nullopt;
  return writer.footprint.meet({writer.device, Use::Write}, reader.footprint,
                               {reader.device, Use::Read}, Layer{writer.device, Use::Fetched});
}

std::optional<Meeting> oneWay(const TaskNode& target, const TaskNode& other) {
  if (!target.is_target) return std::nullopt;
  std::optional<Meeting> meeting = copiesMeetHost(target, other);
  if (!meeting && other.is_target) meeting = copiesMeetDevice(target, other);
  if (!meeting && other.is_target) meeting = crossesDevices(target, other);
  return meeting;
}

std::optional<Meeting> meet(const TaskNode& a, const TaskNode& b) {
  std::optional<Meeting> meeting = accessesMeet(a, b, kHostSpace);
  if (!meeting && a.is_target && b.is_target && a.device == b.device)
    meeting = accessesMeet(a, b, a.device);
  if (!meeting) meeting = oneWay(a, b);
  return meeting ? meeting : flipped(oneWay(b, a));
}

std::string_view verb(const Site& site, const TaskNode& node) {
  if (&site == node.site) return "copies";
  return site.writes() ? "writes" : "reads";
}

Naming nameOf(const Meeting& meeting, const TaskNode& earlier, const TaskNode& later) {
  for (const TaskNode* node : {&earlier, &later})
    for (const auto& [range, origin] : node->variables)
      if (range.contains(meeting.address))
        return {
            origin.name,
            fmt::format("{} (from byte {})", origin.name, meeting.address - origin.element_zero),
            std::nullopt};
  std::string name = *meeting.theirs->variable ? meeting.theirs->variable : meeting.ours->variable;
  return {name, name.empty() ? "memory" : name, std::nullopt};
}

}  // namespace

std::optional<Report> findConflict(const TaskNode& earlier, const TaskNode& later) {
  if (earlier.footprint.usesAtomics() && later.footprint.usesAtomics()) return std::nullopt;
  std::optional<Meeting> meeting = meet(earlier, later);
  if (!meeting) return std::nullopt;
  Naming naming = nameOf(*meeting, earlier, later);
  Report report = reportAt(kDataRace, *meeting->theirs);
  report.variable = naming.variable;
  report.message = fmt::format(
      "{} {} {}, and nothing orders that with {} which {} it",
      later.is_target ? "this directive" : "the host", verb(*meeting->theirs, later), naming.part,
      earlier.is_target ? "a `nowait` directive" : "a host task", verb(*meeting->ours, earlier));
  report.notes.push_back({locationOf(*meeting->ours), "the other access is here"});
  if (earlier.site && earlier.site->line != meeting->ours->line)
    report.notes.push_back({locationOf(*earlier.site), "in the task that starts here"});
  std::string name = naming.variable.empty() ? "NAME" : naming.variable;
  report.fix =
      later.is_target || later.own_data.bytes != 0
          ? fmt::format("give both `depend(inout: {})`, or put a `taskwait` between them", name)
          : "add a `taskwait` before this access";
  return report;
}

}  // namespace ferry::checker
