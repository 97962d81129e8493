#include "driver/fortran/stages.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

namespace ferry::driver {
namespace {

namespace fs = std::filesystem;

constexpr std::array kActions = {"-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"};

void setAction(Job& job, const std::string& action, const fs::path& output) {
  for (const char* other : kActions) job.remove(other);
  job.add({action});
  job.set("-o", output);
}

// Flags that act on LLVM IR or write files of their own belong to the last stage alone.
void removeBackEndFlags(Job& job) {
  for (const char* prefix : {"-flto", "-ffat-lto-objects", "-fprofile-",
                             "-fpass-plugin=", "-save-temps", "-Rpass", "-fdebug-pass-manager"})
    job.removeStartingWith(prefix);
  for (const char* flag :
       {"-opt-record-file", "-opt-record-format", "-opt-record-passes", "-split-dwarf-output"})
    job.remove(flag, 1);
}

void removeHostProcessorFlags(Job& job) {
  for (const char* flag : {"-target-feature", "-tune-cpu", "-mlarge-data-threshold"})
    job.remove(flag, 1);
  for (const char* prefix : {"-fveclib=", "-mprefer-vector-width=", "-mcmodel=", "-mrecip"})
    job.removeStartingWith(prefix);
}

}  // namespace

bool generatesCodeFromSource(const Job& job) {
  fs::path extension = fs::path(job.input()).extension();
  if (job.valueAfter("-x") == "ir" || extension == ".fir" || extension == ".mlir") return false;
  return std::ranges::any_of(kActions, [&](const char* action) { return job.has(action); });
}

Job forHost(Job job, std::span<const abi::Arch> archs) {
  std::set<std::string_view> triples;
  for (const abi::Arch& arch : archs) triples.insert(arch.triple());
  job.add({fmt::format("--offload-targets={}", fmt::join(triples, ","))});
  // Without this, `private` and `firstprivate` on `target` are "not yet implemented".
  job.add({"-mmlir", "--enable-delayed-privatization-staging"});
  return job;
}

Job forDevice(Job host, const fs::path& host_bitcode, const fs::path& module_dir) {
  Job job = std::move(host);
  job.removeStartingWith("--offload-targets=");
  job.remove("-finstrument-functions");
  job.remove("-split-dwarf-file", 1);
  job.remove("-pic-is-pie");
  job.set("-mrelocation-model", "pic");
  job.set("-pic-level", "2");
  job.add({"-fopenmp-is-target-device", "-fopenmp-host-ir-file-path", host_bitcode, "-nogpulib"});

  // The host's compile has written the module files, and a device's must not replace them.
  job.add({"-I", job.valueAfter("-module-dir").value_or(".")});
  job.set("-module-dir", module_dir);

  // From -O2 on, Flang turns array syntax into loops instead of calls to its runtime.
  if (job.optimizationLevel() < 2) {
    job.removeStartingWith("-O");
    job.add({"-O2"});
  }
  // The default divides complex numbers in a library call.
  if (job.valueJoinedTo("-complex-range=").value_or("full") == "full")
    job.add({"-complex-range=improved"});
  return job;
}

Job forGpu(Job device, const abi::Arch& gpu) {
  removeHostProcessorFlags(device);
  device.set("-triple", std::string(gpu.triple()));
  device.set("-target-cpu", gpu.processor);
  // See repairs/complex_calls.h.
  device.add({"-mmlir", "--disable-target-rewrite"});
  return device;
}

Job preprocess(Job job, const fs::path& output) {
  removeBackEndFlags(job);
  setAction(job, "-E", output);
  job.remove("-P");
  job.add({"-fpreprocess-include-lines"});
  return job;
}

Job sourceToFir(Job job, const fs::path& output) {
  removeBackEndFlags(job);
  setAction(job, "-emit-hlfir", output);
  job.add({"-mmlir", "--mlir-print-op-generic", "-mmlir", "--mlir-print-debuginfo", "-mmlir",
           "--mlir-print-local-scope"});
  return job;
}

Job firToBitcode(Job job, const fs::path& input, const fs::path& output) {
  removeBackEndFlags(job);
  setAction(job, "-emit-llvm-bc", output);
  job.remove("-x", 1);
  job.words.back() = input;
  job.add({"-mllvm", "-opt-bisect-limit=0", "-mllvm", "-opt-bisect-verbose=false"});
  // Asking for remarks makes Flang track source lines even without -g. No pass has this name.
  job.add({"-Rpass=^$"});
  return job;
}

Job bitcodeToOutput(Job job, const fs::path& input) {
  job.set("-x", "ir");
  job.words.back() = input;
  return job;
}

}  // namespace ferry::driver
