// Flang's driver cannot produce device bitcode, and Flang gets some offload code wrong. So a source
// is compiled in stages, for the host and then for each device, with repairs in between:
//
//   source --flang--> HLFIR --repairs--> --flang--> bitcode --repairs-->
//
// The host's bitcode, with the devices' inside, then becomes the output that the user asked for.
#include "driver/fortran/compile.h"

#include "driver/architectures.h"
#include "driver/embed.h"
#include "driver/fortran/repairs.h"
#include "driver/fortran/stages.h"
#include "driver/run_job.h"
#include "support/files.h"

namespace ferry::driver {
namespace {

namespace fs = std::filesystem;

SourceScan scan(const Job& job, const std::string& source, const Session& session) {
  fs::path text = session.temporary(".i");
  const Job jobs[] = {preprocess(job, text)};
  runDeviceJobs(jobs, source, session);
  return scanSource(source, readFile(text));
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
  repairFir(fir, Side::Host, unit);
  runJob(firToBitcode(host, fir, bitcode), unit.source, session);
  repairBitcode(bitcode, Side::Host, unit);
  return bitcode;
}

std::vector<DeviceBitcode> compileDevices(const Job& host, std::span<const abi::Arch> archs,
                                          const fs::path& host_bitcode, const FortranUnit& unit,
                                          const Session& session) {
  std::vector<DeviceBitcode> devices;
  std::vector<Job> to_fir;
  std::vector<Job> to_bitcode;
  for (const abi::Arch& arch : archs) {
    fs::path module_dir = session.temporary(".modules");
    fs::create_directory(module_dir);
    Job device = forDevice(host, arch, host_bitcode, module_dir);
    devices.push_back({arch, session.temporary(".bc")});
    to_fir.push_back(sourceToFir(device, session.temporary(".mlir")));
    to_bitcode.push_back(firToBitcode(device, to_fir.back().output(), devices.back().file));
  }
  runDeviceJobs(to_fir, unit.source, session);
  for (const Job& job : to_fir) repairFir(job.output(), Side::Device, unit);
  runDeviceJobs(to_bitcode, unit.source, session);
  for (const DeviceBitcode& device : devices) repairBitcode(device.file, Side::Device, unit);
  return devices;
}

}  // namespace

void compileFortran(Job job, const Session& session) {
  FortranUnit unit{.source = job.input(), .quiet = job.has("-w")};
  if (!generatesCodeFromSource(job) || !job.has("-fopenmp"))
    return runJob(job, unit.source, session);

  unit.scan = scan(job, unit.source, session);
  if (!needsDeviceCode(job, unit.scan)) return runJob(job, unit.source, session);

  // Flang ignores self_maps, and a `requires` in a file that has only a module.
  if (unit.scan.demands("self_maps") || unit.scan.demands("unified_shared_memory"))
    job.add({"-fopenmp-force-usm"});

  std::vector<abi::Arch> archs = frontEndArchs(session.command_line.archs);
  Job host = forHost(job, archs);
  Embedding embedding{.source = unit.source, .opt_level = job.optimizationLevel()};
  embedding.host_bitcode = compileHost(host, unit, session);
  embedding.devices = compileDevices(host, archs, embedding.host_bitcode, unit, session);
  runJob(bitcodeToOutput(host, embedDeviceCode(embedding, session)), unit.source, session);
}

}  // namespace ferry::driver
