// Flang's driver cannot produce device bitcode, and Flang gets some offload code wrong. So a source
// is compiled in stages, for the host and then for the devices, with repairs in between:
//
//   source --flang--> HLFIR --repairs--> --flang--> bitcode --repairs-->
//
// The host's bitcode, with the devices' inside, then becomes the output that the user asked for.
#include "driver/fortran/compile.h"

#include <algorithm>

#include "driver/architectures.h"
#include "driver/embed.h"
#include "driver/fortran/device_output.h"
#include "driver/fortran/repairs.h"
#include "driver/fortran/repairs/loop_directives.h"
#include "driver/fortran/repairs/source_rewrites.h"
#include "driver/fortran/stages.h"
#include "driver/run_job.h"
#include "support/files.h"

namespace ferry::driver {
namespace {

namespace fs = std::filesystem;

// For a stage whose warnings another stage gives.
void runQuietly(const Job& job, const std::string& source, const Session& session) {
  runDeviceJobs({&job, 1}, source, session);
}

// Points the job at a corrected copy of the source, where it needs one.
SourceScan scanAndRewrite(Job& job, const std::string& source, const Session& session) {
  fs::path preprocessed = session.temporary(".F90");
  runQuietly(preprocess(job, preprocessed), source, session);
  std::string text = readFile(preprocessed);
  SourceScan scan = scanSource(source, text);
  SourceScan respelt = scan;
  auto rewrite = [&](bool quiet) {
    std::optional<std::string> rewritten = rewriteSource(text, respelt, quiet);
    if (!rewritten) return;
    writeFile(preprocessed, *rewritten);
    job.remove("-ffixed-form");
    job.add({"-ffree-form"});
    job.words.back() = preprocessed;
  };
  respellLoops(respelt.directives);
  rewrite(job.has("-w"));
  if (respellTeamsLoops(respelt.directives)) {
    Job trial = sourceToFir(forHost(job, frontEndArchs(session.command_line.archs)),
                            session.temporary(".mlir"));
    announce(trial, session);
    if (leftDescriptorBehind(execute(trial, Capture::Stderr, session).output))
      rewrite(/*quiet=*/true);
  }
  return scan;
}

// A module with no directive still has constants and types that another file's kernels may use.
bool needsDeviceCode(const Job& job, const SourceScan& scan) {
  bool offloads_loops = job.valueJoinedTo("-fdo-concurrent-to-openmp=") == "device";
  return scan.usesDevices() || scan.has_module || (offloads_loops && scan.has_do_concurrent);
}

fs::path compileHost(const Job& host, const FortranUnit& unit, const Session& session) {
  fs::path fir = session.temporary(".mlir");
  fs::path bitcode = session.temporary(".bc");
  runJob(sourceToFir(host, fir), unit.source, session);
  fir::Module module(fir);
  repairHostFir(module, unit);
  module.write(fir);
  runJob(firToBitcode(host, fir, bitcode), unit.source, session);
  repairHostBitcode(bitcode, unit);
  return bitcode;
}

// Flang makes one bitcode file for the cpu device, and one from which every GPU's is derived.
std::vector<DeviceBitcode> compileDevices(const Job& host, std::span<const abi::Arch> archs,
                                          const fs::path& host_bitcode, const FortranUnit& unit,
                                          const Session& session) {
  fs::path module_dir = session.temporary(".modules");
  fs::create_directory(module_dir);
  Job device = forDevice(host, host_bitcode, module_dir);
  fs::path source_fir = session.temporary(".mlir");
  runQuietly(sourceToFir(device, source_fir), unit.source, session);
  fir::Module module(source_fir);
  repairDeviceFir(module, unit);

  std::vector<Job> jobs;
  auto queue = [&](const Job& job) {
    fs::path fir = session.temporary(".mlir");
    module.write(fir);
    return jobs.emplace_back(firToBitcode(job, fir, session.temporary(".bc"))).output();
  };
  fs::path for_cpu = std::ranges::all_of(archs, &abi::Arch::isGpu) ? "" : queue(device);
  fs::path for_gpus;
  if (std::ranges::any_of(archs, &abi::Arch::isGpu)) {
    const abi::Arch any_gpu = abi::parseArch("sm_90");
    repairGpuFir(module, any_gpu, unit);
    for_gpus = queue(forGpu(device, any_gpu));
  }
  runDeviceJobs(jobs, unit.source, session);

  std::vector<DeviceBitcode> devices;
  for (const abi::Arch& arch : archs) {
    devices.push_back({arch, session.temporary(".bc")});
    repairDeviceBitcode(arch.isGpu() ? for_gpus : for_cpu, devices.back().file, arch, unit);
  }
  return devices;
}

}  // namespace

void compileFortran(Job job, const Session& session) {
  FortranUnit unit{.source = job.input(), .quiet = job.has("-w")};
  if (!generatesCodeFromSource(job) || !job.has("-fopenmp"))
    return runJob(job, unit.source, session);

  unit.scan = scanAndRewrite(job, unit.source, session);
  if (!needsDeviceCode(job, unit.scan) && !session.command_line.sanitize)
    return runJob(job, unit.source, session);

  // Flang ignores self_maps, and a `requires` in a file that has only a module.
  if (unit.scan.demands("self_maps") || unit.scan.demands("unified_shared_memory"))
    job.add({"-fopenmp-force-usm"});

  std::vector<abi::Arch> archs = frontEndArchs(session.command_line.archs);
  Job host = forHost(job, archs);
  Embedding embedding{.source = unit.source, .opt_level = job.optimizationLevel()};
  embedding.self_maps = unit.scan.demands("self_maps");
  embedding.host_bitcode = compileHost(host, unit, session);
  embedding.devices = compileDevices(host, archs, embedding.host_bitcode, unit, session);
  supportDeviceOutput(embedding.host_bitcode, embedding.devices.front().file,
                      session.toolchain.resource_dir);
  runJob(bitcodeToOutput(host, embedDeviceCode(embedding, session)), unit.source, session);
}

}  // namespace ferry::driver
