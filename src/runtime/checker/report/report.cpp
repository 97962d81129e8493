#include "runtime/checker/report/report.h"

#include <mutex>
#include <set>

#include "runtime/checker/options.h"
#include "runtime/checker/report/sarif.h"
#include "runtime/checker/report/suppressions.h"

namespace ferry::checker {
namespace {

struct Reporter {
  ForkSafe<> mutex;
  void (*end_program)(int) = nullptr;
  Suppressions suppressions;
  std::set<const Site*> sites;
  std::set<std::string> places;
  std::vector<Report> reports;
  bool failed = false;
};

void print(const Report& report) {
  printDiagnostic(report.kind == kLeak ? "warning" : "error", report.where,
                  fmt::format("{}: {}", report.kind, report.message));
  for (const Note& note : report.notes) printDiagnostic("note", note.where, note.text);
  printDiagnostic("note", report.where, "to fix it, " + report.fix);
}

void saveReports(const Reporter& reporter) {
  try {
    if (!options().sarif.empty()) writeSarif(options().sarif, reporter.reports);
  } catch (const Error& error) {
    printError(error);
  }
}

}  // namespace

void startReporting(void (*end_program)(int)) {
  auto& reporter = lasting<Reporter>();
  reporter.end_program = end_program;
  if (!options().suppressions.empty()) reporter.suppressions.load(options().suppressions);
  // A path that cannot be written is refused now, rather than after the run.
  if (!options().sarif.empty()) writeSarif(options().sarif, {});
}

bool isFirstFault(const Site* site) {
  auto& reporter = lasting<Reporter>();
  std::scoped_lock lock(reporter.mutex);
  return reporter.sites.insert(site).second;
}

void submit(const Report& report) {
  auto& reporter = lasting<Reporter>();
  std::unique_lock lock(reporter.mutex);
  bool halting = reporter.failed && options().halt_on_error;
  if (halting || reporter.suppressions.match(report)) return;
  // `sum += x` reads and writes at different columns.
  std::string place =
      fmt::format("{}:{}:{}", report.where.file, report.where.line, report.variable);
  if (!reporter.places.insert(place).second) return;
  print(report);
  reporter.reports.push_back(report);
  // Now, since a program that goes on after a fault may well crash.
  saveReports(reporter);
  if (report.kind == kLeak) return;
  reporter.failed = true;
  lock.unlock();
  if (options().halt_on_error) reporter.end_program(options().exitcode);
}

bool foundErrors() {
  auto& reporter = lasting<Reporter>();
  std::scoped_lock lock(reporter.mutex);
  return reporter.failed;
}

}  // namespace ferry::checker
