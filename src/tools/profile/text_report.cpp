#include <algorithm>
#include <span>

#include "support/error.h"
#include "support/text.h"
#include "tools/profile/reports.h"

namespace ferry::tools {
namespace {

constexpr size_t kMostRows = 20;

template <typename T>
std::span<const T> shown(const std::vector<T>& list) {
  return std::span(list).first(std::min(list.size(), kMostRows));
}

std::string rest(size_t rows) {
  return rows <= kMostRows ? "" : fmt::format("... and {} more in --json\n", rows - kMostRows);
}

std::string placeOf(const std::string& file, uint32_t line) {
  return file.empty() ? "-" : SourceLocation{file, line}.text();
}

std::string kernelTable(const std::vector<KernelTotals>& kernels) {
  Table table({"kernel", "line", "calls", "time", "to device", "from device", "teams x threads",
               "occupancy", "migrated pages"},
              2);
  for (const KernelTotals& totals : shown(kernels))
    table.add({totals.title, placeOf(totals.kernel.file, totals.kernel.line),
               std::to_string(totals.calls), duration(totals.time),
               byteSize(totals.bytes_to_device), byteSize(totals.bytes_from_device),
               totals.teams != 0 ? fmt::format("{} x {}", totals.teams, totals.threads) : "-",
               totals.occupancy ? fmt::format("{:.0f}%", *totals.occupancy * 100) : "-",
               totals.arch.starts_with("sim") ? std::to_string(totals.migrated_pages) : "-"});
  return table.text() + rest(kernels.size());
}

std::string variableTable(const std::vector<VariableTotals>& variables) {
  Table table({"variable", "line", "allocations", "copies", "time", "to device", "from device",
               "bandwidth"},
              2);
  for (const VariableTotals& totals : shown(variables))
    table.add({totals.site.variable.empty() ? "(unnamed)" : totals.site.variable,
               placeOf(totals.site.file, totals.site.line), std::to_string(totals.allocations),
               std::to_string(totals.copies), duration(totals.time),
               byteSize(totals.bytes_to_device), byteSize(totals.bytes_from_device),
               fmt::format("{:.1f} GB/s", totals.gigabytesPerSecond())});
  return table.text() + rest(variables.size());
}

std::string describe(const Finding& finding) {
  std::string subject = finding.variable.empty() ? "" : finding.variable + ": ";
  std::string bytes = finding.bytes == 0 ? "" : byteSize(finding.bytes) + ", ";
  std::string heading =
      fmt::format("{}: {}: {}{} ({} time{}, {}{})", placeOf(finding.file, finding.line),
                  finding.kind, subject, finding.problem, finding.count,
                  finding.count == 1 ? "" : "s", bytes, duration(finding.wasted_time));
  return fmt::format("{}\n    {}\n", printable(heading), printable(finding.advice));
}

std::string findingList(std::string_view heading, const std::vector<Finding>& findings) {
  std::string text = findings.empty() ? "" : fmt::format("\n{}:\n", heading);
  for (const Finding& finding : shown(findings)) text += describe(finding);
  return text + rest(findings.size());
}

}  // namespace

std::string textReport(const Report& report) {
  if (report.processes.empty())
    return "ferry profile: nothing was recorded; no process ran code that Ferry built\n";
  std::string text;
  for (const profile::Process& process : shown(report.processes)) {
    text += "ferry profile: " + printable(process.title());
    for (const auto& [number, device] : process.devices)
      text += fmt::format(", device {}: {}", number, printable(device.name));
    text += process.header.finished ? "\n" : " (did not run to its end)\n";
  }
  text += rest(report.processes.size());
  if (!report.kernels.empty()) text += '\n' + kernelTable(report.kernels);
  if (!report.variables.empty()) text += '\n' + variableTable(report.variables);
  if (report.findings.empty()) return text + "\nNo findings.\n";
  auto estimates = std::ranges::find_if(report.findings, &Finding::estimated);
  return text +
         findingList("Findings, the most wasteful first", {report.findings.begin(), estimates}) +
         findingList("Findings on kernels, whose waste is an estimate",
                     {estimates, report.findings.end()});
}

}  // namespace ferry::tools
