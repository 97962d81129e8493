#include <nlohmann/json.hpp>

#include "abi/kernel_name.h"
#include "tools/profile/reports.h"

namespace ferry::tools {
namespace {

// Scripts read these fields: add to them, and change none without a new version.
constexpr int kJsonVersion = 1;

Json describe(const profile::Process& process) {
  Json devices = Json::array();
  for (const auto& [number, device] : process.devices)
    devices.push_back({{"number", number}, {"name", device.name}, {"arch", device.arch}});
  const profile::LogHeader& header = process.header;
  return {{"program", header.program.data()},
          {"host", header.host.data()},
          {"pid", header.pid},
          {"rank", header.rank >= 0 ? Json(header.rank) : Json()},
          {"finished", header.finished != 0},
          {"devices", devices}};
}

Json describe(const KernelTotals& totals) {
  return {{"name", totals.kernel.name},
          {"function", abi::enclosingFunction(totals.kernel.name)},
          {"title", totals.title},
          {"file", totals.kernel.file},
          {"line", totals.kernel.line},
          {"arch", totals.arch},
          {"mode", abi::modeName(totals.kernel.mode)},
          {"calls", totals.calls},
          {"time_ns", totals.time},
          {"bytes_to_device", totals.bytes_to_device},
          {"bytes_from_device", totals.bytes_from_device},
          {"teams", totals.teams},
          {"threads", totals.threads},
          {"occupancy", totals.occupancy ? Json(*totals.occupancy) : Json()},
          {"migrated_pages", totals.migrated_pages}};
}

Json describe(const VariableTotals& totals) {
  return {{"variable", totals.site.variable},
          {"file", totals.site.file},
          {"line", totals.site.line},
          {"allocations", totals.allocations},
          {"copies", totals.copies},
          {"time_ns", totals.time},
          {"bytes_to_device", totals.bytes_to_device},
          {"bytes_from_device", totals.bytes_from_device},
          {"gigabytes_per_second", totals.gigabytesPerSecond()}};
}

Json describe(const Finding& finding) {
  return {{"kind", finding.kind},
          {"file", finding.file},
          {"line", finding.line},
          {"variable", finding.variable},
          {"bytes", finding.bytes},
          {"count", finding.count},
          {"wasted_ns", finding.wasted_time},
          {"estimated", finding.estimated},
          {"problem", finding.problem},
          {"advice", finding.advice}};
}

template <typename T>
Json describeAll(const std::vector<T>& items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(describe(item));
  return list;
}

}  // namespace

Json jsonReport(const Report& report) {
  return {{"version", kJsonVersion},
          {"processes", describeAll(report.processes)},
          {"kernels", describeAll(report.kernels)},
          {"variables", describeAll(report.variables)},
          {"findings", describeAll(report.findings)}};
}

}  // namespace ferry::tools
