#include "driver/clang/compile.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "driver/run_job.h"

namespace ferry::driver {
namespace {

bool isPackager(const Job& job) {
  return std::filesystem::path(job.words[0]).filename() == "llvm-offload-binary";
}

bool isForDevice(const Job& job) { return job.isFrontEnd() && job.has("-aux-triple"); }

bool readsSource(const Job& job) { return job.isFrontEnd() && job.valueAfter("-x") != "ir"; }

// Asking for remarks, even from no pass, makes Clang track source lines without -g. The user's own
// -Rpass comes later, and wins.
void trackLocations(Job& job) { job.words.insert(job.words.begin() + 2, "-Rpass=^$"); }

// The host's compile writes these files and reports; a device's would write over them.
void removeSideOutputs(Job& job) {
  for (const char* flag :
       {"-dependency-file", "-MT", "-serialize-diagnostic-file", "-header-include-file",
        "-split-dwarf-file", "-split-dwarf-output", "-opt-record-file", "-stack-usage-file"})
    job.remove(flag, 1);
  for (const char* flag : {"-MP", "-MG", "-sys-header-deps", "-H", "-v"}) job.remove(flag);
  job.removeStartingWith("-ftime-");
}

// These call run-time libraries that only the host has.
void removeInstrumentation(Job& job) {
  for (const char* prefix :
       {"-fsanitize", "-fno-sanitize", "-fprofile-instr", "-fcoverage-mapping", "-fcoverage-mcdc",
        "-coverage-", "-finstrument-function", "-fxray-", "-fmemory-profile", "-fcf-protection"})
    job.removeStartingWith(prefix);
  job.remove("-pg");
}

abi::Arch archOf(const Job& job) {
  if (job.valueAfter("-triple")->starts_with("x86_64")) return {};
  return abi::parseArch(job.valueAfter("-target-cpu").value_or(""));
}

}  // namespace

void ClangCompile::run(Job job) {
  if (isForDevice(job)) return queueDevice(std::move(job));
  finish();
  if (!isPackager(job)) runHost(std::move(job));
}

void ClangCompile::finish() {
  runDeviceJobs(std::exchange(waiting_, {}), embedding_.source, session_);
}

void ClangCompile::runHost(Job job) {
  if (readsSource(job)) {
    embedding_ = {.source = job.input() == "-" ? "<stdin>" : job.input()};
    if (job.has("-fopenmp")) trackLocations(job);
  }
  if (job.valueJoinedTo("-fembed-offload-object=")) {
    job.removeStartingWith("-fembed-offload-object=");
    embedding_.host_bitcode = job.input();
    job.words.back() = embedDeviceCode(embedding_, session_);
  }
  runJob(job, embedding_.source.empty() ? job.input() : embedding_.source, session_);
}

void ClangCompile::queueDevice(Job job) {
  removeSideOutputs(job);
  removeInstrumentation(job);
  job.removeStartingWith("-flto");
  trackLocations(job);
  job.add({"-w", "-disable-llvm-passes"});

  // Under -save-temps one device has several jobs, each of which reads the output of the last.
  auto feeds_job = [&](const Job& earlier) { return earlier.output() == job.input(); };
  if (std::ranges::any_of(waiting_, feeds_job)) finish();
  abi::Arch arch = archOf(job);
  std::erase_if(embedding_.devices, [&](const DeviceBitcode& code) { return code.arch == arch; });
  embedding_.devices.push_back({arch, job.output()});
  embedding_.opt_level = std::max(embedding_.opt_level, job.optimizationLevel());
  waiting_.push_back(std::move(job));
}

}  // namespace ferry::driver
