#include "compiler/driver/clang/device_job.h"

#include <algorithm>

#include "compiler/driver/clang/precompiled_header.h"

namespace ferry::driver {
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

// These call run-time libraries that only the host has, or mark code in ways that the functions
// which the device link adds would not follow.
void removeInstrumentation(Job& job) {
  for (const char* prefix :
       {"-fsanitize", "-fno-sanitize", "-fprofile-instr", "-fprofile-use", "-fcoverage-mapping",
        "-fcoverage-mcdc", "-coverage-", "-finstrument-function", "-fxray-", "-fmemory-profile",
        "-fcf-protection", "-mfentry", "-mbranch-target-enforce", "-mbranch-protection",
        "-msign-return-address", "-mguarded-control-stack"})
    job.removeStartingWith(prefix);
  job.remove("-pg");
}

// A precompiled header is the host's, so a device reads its source.
void replacePrecompiledHeader(Job& job) {
  std::optional<std::string> precompiled = job.valueAfter("-include-pch");
  if (!precompiled) return;
  std::string header = sourceOfPrecompiledHeader(*precompiled);
  job.remove("-include-pch", 1);
  if (!job.has(header)) job.words.insert(job.words.begin() + 2, {"-include", header});
}

// For NVIDIA, Clang's driver leaves out the guard of a function's static variable, which CUDA
// lacks.
void guardStatics(Job& job, const CommandLine& line) {
  constexpr std::string_view kUnguarded = "-fno-threadsafe-statics";
  if (std::ranges::find(line.forwarded, kUnguarded) == line.forwarded.end()) job.remove(kUnguarded);
}

// Under -S Clang would pack the devices' IR as text.
void emitBitcode(Job& job, const CommandLine& line) {
  if (std::ranges::find(line.forwarded, "--offload-device-only") == line.forwarded.end())
    std::ranges::replace(job.words, std::string("-emit-llvm"), std::string("-emit-llvm-bc"));
}

}  // namespace

bool isDeviceJob(const Job& job) {
  return job.isFrontEnd() && job.has("-fopenmp-is-target-device");
}

abi::Arch archOfDeviceJob(const Job& job) {
  if (abi::hostOfTriple(job.valueAfter("-triple").value_or(""))) return {};
  return abi::parseArch(job.valueAfter("-target-cpu").value_or(""));
}

void adaptDeviceJob(Job& job, const Session& session) {
  removeSideOutputs(job, session);
  removeInstrumentation(job);
  replacePrecompiledHeader(job);
  emitBitcode(job, session.command_line);
  guardStatics(job, session.command_line);
  job.removeStartingWith("-flto");
  job.removeStartingWith("-mcmodel=");
  job.add({"-w", "-disable-llvm-passes"});
}

}  // namespace ferry::driver
