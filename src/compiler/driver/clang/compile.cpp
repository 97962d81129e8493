#include "compiler/driver/clang/compile.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "compiler/driver/clang/deferred_privates.h"
#include "compiler/driver/clang/dependencies.h"
#include "compiler/driver/clang/device_job.h"
#include "compiler/driver/clang/self_maps.h"
#include "compiler/driver/run_job.h"
#include "support/error.h"
#include "support/files.h"

namespace ferry::driver {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kEmbedFlag = "-fembed-offload-object=";

bool isPackager(const Job& job) {
  return fs::path(job.words[0]).filename() == "llvm-offload-binary";
}

bool readsSource(const Job& job) { return job.isFrontEnd() && job.valueAfter("-x") != "ir"; }

std::string sourceName(const Job& job) { return job.input() == "-" ? "<stdin>" : job.input(); }

// Asking for remarks, even from no pass, makes Clang track source lines without -g. The user's own
// -Rpass comes later, and wins.
void trackLocations(Job& job, const Session& session) {
  job.words.insert(job.words.begin() + 2, "-Rpass=^$");
  // The checker names variables after values.
  if (session.command_line.sanitize) job.remove("-discard-value-names");
}

// Clang plans no device compile for these, so their regions would quietly run on the host.
void rejectPreprocessedRegions(const Job& job, const CommandLine& line) {
  bool preprocessed = job.valueAfter("-x").value_or("").ends_with("cpp-output");
  bool users_own = std::ranges::find(line.forwarded, job.input()) != line.forwarded.end();
  if (!preprocessed || !users_own || job.input() == "-") return;
  if (readFile(job.input()).find("#pragma omp target") != std::string::npos)
    fail(
        "'{}' has target constructs, but was preprocessed for the host alone; compile the original "
        "source, or this file with -x c or -x c++",
        job.input());
}

// ccache sets this for its compiler, and takes the output of -E to stand for the whole compile.
bool underCcache() { return std::getenv("CCACHE_DISABLE") != nullptr; }

void writeOutput(const std::string& file, std::string_view text) {
  if (file == "-")
    fmt::print("{}", text);
  else
    writeFile(file, text);
}

}  // namespace

void ClangCompile::run(Job job) {
  if (isDeviceJob(job)) return queueDevice(std::move(job));
  if (job.has("-E") && job.valueJoinedTo(kEmbedFlag)) return preprocess(std::move(job));
  // The host's diagnostics are the ones to show, where it need not wait for the devices.
  if (!job.has("-fsyntax-only")) runDevices();
  if (!isPackager(job)) runHost(std::move(job));
  runDevices();
  writeDependencies();
}

void ClangCompile::finish() { runDevices(); }

void ClangCompile::queueDevice(Job job) {
  adaptDeviceJob(job, session_);
  trackLocations(job, session_);
  loadPlugin(job, session_);

  // Under -save-temps one device has several jobs, each of which reads the output of the last.
  auto feeds_job = [&](const Job& earlier) { return earlier.output() == job.input(); };
  if (std::ranges::any_of(waiting_, feeds_job)) runDevices();
  abi::Arch arch = archOfDeviceJob(job);
  std::erase_if(embedding_.devices, [&](const DeviceBitcode& code) { return code.arch == arch; });
  embedding_.devices.push_back({arch, job.output()});
  embedding_.opt_level = std::max(embedding_.opt_level, job.optimizationLevel());
  waiting_.push_back(std::move(job));
}

void ClangCompile::runDevices() {
  if (waiting_.empty()) return;
  std::vector<Job> jobs = std::exchange(waiting_, {});
  runDeviceJobs(jobs, sourceName(jobs.front()), session_);
  for (const Job& job : jobs)
    if (auto file = job.valueAfter("-dependency-file"))
      device_dependencies_.push_back(readFile(*file));
}

void ClangCompile::runHost(Job job) {
  if (readsSource(job)) embedding_ = {.source = sourceName(job)};
  if (readsSource(job) && job.has("-cc1") && job.has("-fopenmp")) {
    rejectPreprocessedRegions(job, session_.command_line);
    trackLocations(job, session_);
    self_maps_marker_ = session_.temporary(".self-maps");
    bool has_self_maps = loadPlugin(job, session_, self_maps_marker_);
    embedding_.repair_host = [has_self_maps](llvm::Module& host) {
      if (has_self_maps) revealSelfMaps(host);
      launchWithTaskCopies(host);
    };
  }
  if (auto file = job.valueAfter("-dependency-file")) {
    dependency_file_ = *file;
    phony_targets_ = job.has("-MP");
  }
  if (job.valueJoinedTo(kEmbedFlag) && !readsSource(job)) {
    embedding_.host_bitcode = job.input();
    embedding_.self_maps = exists(self_maps_marker_);
    job.words.back() = embedDeviceCode(embedding_, session_);
  }
  job.removeStartingWith(kEmbedFlag);

  // What is printed cannot be amended, so it goes through a file.
  bool prints_dependencies = job.has("-dependency-file") && dependency_file_ == "-";
  if (prints_dependencies) job.set("-dependency-file", dependency_file_ = session_.temporary(".d"));
  runJob(job, embedding_.source.empty() ? job.input() : embedding_.source, session_);
  if (!prints_dependencies) return;
  writeDependencies();
  writeOutput("-", readFile(std::exchange(dependency_file_, {})));
}

// Users want the host's text alone. ccache has to see the devices' too, or it would miss a change
// under `#ifdef __NVPTX__`.
void ClangCompile::preprocess(Job job) {
  std::vector<Job> devices = std::exchange(waiting_, {});
  if (!underCcache()) return runHost(std::move(job));
  std::string output = job.output();
  job.set("-o", session_.temporary(".i"));
  runHost(job);
  runDeviceJobs(devices, sourceName(job), session_);
  std::string text = readFile(job.output());
  for (const Job& device : devices) text += readFile(device.output());
  writeOutput(output, text);
}

void ClangCompile::writeDependencies() {
  std::vector<std::string> devices = std::exchange(device_dependencies_, {});
  std::error_code ignored;
  if (devices.empty() || !fs::is_regular_file(dependency_file_, ignored)) return;
  writeFile(dependency_file_,
            mergeDependencies(readFile(dependency_file_), devices, phony_targets_));
}

}  // namespace ferry::driver
