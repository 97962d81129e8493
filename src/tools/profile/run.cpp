// ferry profile: runs a command with recording on, then reads what its processes wrote.
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <optional>

#include "runtime/profile/chrome_trace.h"
#include "support/error.h"
#include "support/files.h"
#include "support/launcher.h"
#include "support/process.h"
#include "tools/commands.h"
#include "tools/profile/kernel_findings.h"
#include "tools/profile/reports.h"
#include "tools/profile/transfer_findings.h"

namespace ferry::tools {
namespace {

namespace fs = std::filesystem;

// Opened before the command runs, so that a bad path does not cost the run.
struct Outputs {
  explicit Outputs(const ProfileOptions& options) {
    if (!options.json.empty()) json.emplace(pathForThisRank(options.json));
    if (!options.html.empty()) html.emplace(pathForThisRank(options.html));
    if (!options.trace.empty()) trace.emplace(pathForThisRank(options.trace));
  }

  std::optional<OutputFile> json;
  std::optional<OutputFile> html;
  std::optional<profile::ChromeTrace> trace;
};

void publish(OutputFile& file, std::string_view text) {
  file.write(text);
  file.commit();
}

std::string report(std::vector<profile::Process> processes, Outputs& outputs) {
  Summary summary;
  Findings findings;
  TransferFindings transfer_findings(findings);
  KernelFindings kernel_findings(findings);
  Timeline timeline(processes.size());
  std::vector<profile::Consumer*> consumers = {&summary, &transfer_findings, &kernel_findings};
  if (outputs.html) consumers.push_back(&timeline);
  if (outputs.trace) consumers.push_back(&*outputs.trace);
  for (profile::Process& process : processes) profile::replay(process, consumers);

  Report result{processes, summary.kernels(), summary.variables(), findings.ranked()};
  if (outputs.trace) outputs.trace->finish();
  if (outputs.json) publish(*outputs.json, jsonText(jsonReport(result)));
  if (outputs.html) publish(*outputs.html, htmlReport(result, timeline));
  return textReport(result);
}

fs::path prepareFolder(const fs::path& folder) {
  fs::create_directories(folder);
  if (!profile::findProcesses(folder).empty())
    fail("'{}' holds a recording already; remove it, or give --save another folder",
         folder.string());
  return fs::absolute(folder);
}

}  // namespace

int runProfile(const ProfileOptions& options) {
  if (options.command.empty() && options.load.empty())
    fail("nothing to profile; give a command, as in 'ferry profile -- ./a.out', or --load");
  Outputs outputs(options);
  if (!options.load.empty()) {
    std::vector<profile::Process> processes = profile::findProcesses(options.load);
    if (processes.empty())
      fail("'{}' holds no recording; make one with 'ferry profile --save'", options.load);
    fmt::print("{}", report(std::move(processes), outputs));
    return 0;
  }

  TemporaryDirectory scratch;
  fs::path folder =
      prepareFolder(options.save.empty() ? scratch.path() : pathForThisRank(options.save));
  setenv(profile::kLogFolderVariable, folder.c_str(), 1);
  int status = superviseProcess(options.command);
  // Standard output belongs to the program.
  fmt::print(stderr, "{}", report(profile::findProcesses(folder), outputs));
  return status;
}

}  // namespace ferry::tools
