#include "driver/clang/device_job.h"

#include <filesystem>

#include "driver/run_job.h"
#include "support/error.h"
#include "support/text.h"

namespace ferry::driver {
namespace fs = std::filesystem;
namespace {

// The host's compile writes these files and reports; a device's would write over them.
void removeSideOutputs(Job& job, const Session& session) {
  for (const char* flag :
       {"-serialize-diagnostic-file", "-header-include-file", "-split-dwarf-file",
        "-split-dwarf-output", "-opt-record-file", "-stack-usage-file"})
    job.remove(flag, 1);
  for (const char* flag : {"-MP", "-H", "-v"}) job.remove(flag);
  job.removeStartingWith("-ftime-");
  if (job.has("-dependency-file")) job.set("-dependency-file", session.temporary(".d"));
}

// These call run-time libraries that only the host has.
void removeInstrumentation(Job& job) {
  for (const char* prefix :
       {"-fsanitize", "-fno-sanitize", "-fprofile-instr", "-fprofile-use", "-fcoverage-mapping",
        "-fcoverage-mcdc", "-coverage-", "-finstrument-function", "-fxray-", "-fmemory-profile",
        "-fcf-protection", "-mfentry"})
    job.removeStartingWith(prefix);
  job.remove("-pg");
}

std::string headerOf(const fs::path& precompiled, const Job& job, const Session& session) {
  std::error_code ignored;
  fs::path beside = fs::path(precompiled).replace_extension();
  if (beside.has_extension() && is_regular_file(beside, ignored)) return beside;

  constexpr std::string_view kLabel = "Input file: ";
  Job query{{job.words[0], "-cc1", "-module-file-info", precompiled}};
  for (const std::string& line : split(execute(query, Capture::Both, session).output, '\n'))
    if (size_t label = line.find(kLabel); label != std::string::npos && !line.ends_with(']'))
      return line.substr(label + kLabel.size());
  fail("cannot tell which header '{}' was made from; use -include with the header instead",
       precompiled.string());
}

// A precompiled header is the host's, so a device reads its source.
void replacePrecompiledHeader(Job& job, const Session& session) {
  std::optional<std::string> precompiled = job.valueAfter("-include-pch");
  if (!precompiled) return;
  std::string header = headerOf(*precompiled, job, session);
  job.remove("-include-pch", 1);
  if (!job.has(header)) job.words.insert(job.words.begin() + 2, {"-include", header});
}

}  // namespace

bool isDeviceJob(const Job& job) {
  return job.isFrontEnd() && job.has("-fopenmp-is-target-device");
}

abi::Arch archOfDeviceJob(const Job& job) {
  if (job.valueAfter("-triple")->starts_with("x86_64")) return {};
  return abi::parseArch(job.valueAfter("-target-cpu").value_or(""));
}

void adaptDeviceJob(Job& job, const Session& session) {
  removeSideOutputs(job, session);
  removeInstrumentation(job);
  replacePrecompiledHeader(job, session);
  job.removeStartingWith("-flto");
  job.removeStartingWith("-mcmodel=");
  job.add({"-w", "-disable-llvm-passes"});
}

}  // namespace ferry::driver
