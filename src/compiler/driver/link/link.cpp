// The link step. Objects say what they hold, so it needs no flag:
//
//   1. find the units in every object and archive that the linker is given;
//   2. keep those of the archive members that the program needs;
//   3. link their bitcode, and what it borrows from shared libraries, into one image an
//   architecture;
//   4. run the host linker, with one more object that holds the images and registers them.
//
// Which members a linker takes depends on its groups, scripts, order and LTO. Rather than imitate
// that, step 2 runs it once on trial and reads the ids of the units that reached its output.
#include "compiler/driver/link/link.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "abi/offload.h"
#include "compiler/codegen/device_link.h"
#include "compiler/codegen/registration.h"
#include "compiler/driver/link/device_program.h"
#include "compiler/driver/link/inputs.h"
#include "compiler/driver/link/libraries.h"
#include "compiler/driver/run_job.h"
#include "support/error.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ferry::driver {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kLinkerPath = "--linker-path=";

bool isRelocatable(const Job& link) { return link.has("-r") || link.has("--relocatable"); }

// Among the inputs of a dynamic link, -static only picks the kind of the next libraries.
bool isStatic(const Job& link) {
  return link.has("-static") && !link.has("-dynamic-linker") && !link.has("-shared");
}

// Ahead of the user's inputs.
void addEarly(Job& link, std::initializer_list<std::string> words) {
  link.words.insert(std::ranges::find(link.words, "-o") + 2, words);
}

void addChecker(Job& link) {
  addEarly(link, {"--push-state", "--no-as-needed", "-lferry-check", "--pop-state"});
}

std::set<uint64_t> idsOfTrialLink(const LinkInputs& inputs, Job link, const Session& session) {
  // Instrumented host code calls it.
  if (std::ranges::any_of(inputs.units, &FoundUnit::sanitize)) addChecker(link);
  Job trial = link;
  fs::path output = session.temporary(".trial");
  trial.words.insert(trial.words.end(), {"-o", output});
  // If it fails, the real link says why in terms of the user's files.
  if (execute(trial, Capture::Both, session).status != 0) runJob(link, link.output(), session);
  std::vector<uint64_t> ids = readUnitIds(output);
  return {ids.begin(), ids.end()};
}

Units unitsOfHostLink(const LinkInputs& inputs, const Job& link, const Session& session) {
  std::set<uint64_t> ids;
  if (std::ranges::any_of(inputs.units, &FoundUnit::in_archive))
    ids = idsOfTrialLink(inputs, link, session);
  for (const FoundUnit& unit : inputs.units)
    if (!unit.in_archive) ids.insert(unit.id);
  Units units;
  for (const FoundUnit& unit : inputs.units)
    if (ids.erase(unit.id)) units.push_back(&unit);
  return units;
}

bool isChecked(const Units& units, const Session& session) {
  return session.command_line.sanitize || std::ranges::any_of(units, &FoundUnit::sanitize);
}

passes::Options optionsFor(const abi::Arch& arch, const Units& units, const LinkInputs& inputs,
                           const Session& session) {
  const CommandLine& line = session.command_line;
  const Toolchain& toolchain = session.toolchain;
  const char* dump_dir = std::getenv("FERRY_DUMP_IR");
  return {
      .arch = arch,
      .host = inputs.host,
      // The functions of a file that was compiled at -O0 are marked, and stay as they are.
      .opt_level = std::ranges::max(units, {}, &FoundUnit::opt_level)->opt_level,
      .sanitize = isChecked(units, session) && (arch.simulated || !arch.isGpu()),
      .remarks = line.remarks || std::ranges::any_of(units, &FoundUnit::remarks),
      .missed_remarks =
          line.missed_remarks || std::ranges::any_of(units, &FoundUnit::missed_remarks),
      .vectorize = line.vectorize && std::ranges::any_of(units, &FoundUnit::vectorize),
      .unsafe_fp_atomics =
          line.unsafe_fp_atomics || std::ranges::all_of(units, &FoundUnit::unsafe_fp_atomics),
      .unified_memory =
          std::ranges::any_of(units,
                              [](const FoundUnit* unit) {
                                return (unit->requirements & (abi::kRequiresUnifiedSharedMemory |
                                                              abi::kRequiresSelfMaps)) != 0;
                              }),
      .time_passes = booleanSetting("FERRY_TIME_PASSES").value_or(false),
      .dump_dir = dump_dir ? dump_dir : "",
      .resource_dir = toolchain.resource_dir,
      .llvm_bin_dir = toolchain.program("ld.lld").parent_path(),
      .cuda_dir = toolchain.cuda_dir,
      .rocm_bitcode_dir = toolchain.rocm_bitcode_dir,
      .shared_libraries = inputs.shared_libraries,
      .library_folders = inputs.folders,
  };
}

codegen::Output outputOf(const Job& link) {
  auto has_any = [&](std::initializer_list<std::string_view> flags) {
    return std::ranges::any_of(flags, [&](std::string_view flag) { return link.has(flag); });
  };
  if (has_any({"-shared", "--shared", "-Bshareable"})) return codegen::Output::Library;
  return has_any({"-E", "-export-dynamic", "--export-dynamic"}) ? codegen::Output::ExportingProgram
                                                                : codegen::Output::Program;
}

std::vector<codegen::LinkedImage> buildImages(const Units& host_units,
                                              std::span<const abi::Arch> archs,
                                              const LinkInputs& inputs, codegen::Output output,
                                              const Session& session) {
  checkHosts(host_units, inputs.host);
  checkArchitectures(host_units, archs);
  checkRequirements(host_units);
  std::vector<codegen::LinkedImage> images(archs.size());
  forEachInParallel(archs.size(), [&](size_t index) {
    const abi::Arch& arch = archs[index];
    Units units = withDeviceDependencies(host_units, inputs.units, arch);
    checkArchitectures(units, {&arch, 1});
    codegen::DeviceProgram program{.lenders = lendersFor(arch, inputs), .output = output};
    for (const FoundUnit* unit : units)
      program.inputs.push_back({unit->file, unit->codeFor(arch)->bitcode, unit->renames});
    images[index] = codegen::linkDeviceImage(program, optionsFor(arch, units, inputs, session));
  });
  return images;
}

// An object that reached the linker by a way that the scan does not know would have no kernels.
void checkNothingMissed(const Job& link, const Units& units) {
  if (kindOf(link.output()) == FileKind::Text || !fs::is_regular_file(link.output())) return;
  if (link.valueJoinedTo("--oformat")) return;
  for (uint64_t id : readUnitIds(link.output())) {
    if (std::ranges::find(units, id, &FoundUnit::id) != units.end()) continue;
    fs::remove(link.output());
    fail(
        "the linker took an object with device code that Ferry did not find; name its file, or its "
        "folder with -L, on the command line");
  }
}

}  // namespace

bool isLink(const Job& job) { return !job.isFrontEnd() && hostOfLink(job); }

Job hostLinkJob(Job planned, const Session& session) {
  // Clang wraps the linker's command in one for its own device link.
  auto linker = std::ranges::find_if(
      planned.words, [](const std::string& word) { return word.starts_with(kLinkerPath); });
  if (linker != planned.words.end()) {
    linker->erase(0, kLinkerPath.size());
    planned.words.erase(planned.words.begin(), linker);
  }
  abi::Host host = hostOfLink(planned).value_or(abi::kThisHost);
  // The flags of `pkg-config --libs ferry` lead back to this program.
  std::error_code ignored;
  if (fs::equivalent(planned.words[0], "/proc/self/exe", ignored))
    planned.words[0] = session.toolchain.linker(fs::path(planned.words[0]).filename(), host);
  planned.removeStartingWith("-lomptarget");
  // For Arm, Flang names LLVM's helper library even where it is not installed. libgcc has the same.
  std::erase_if(planned.words, [&](const std::string& word) {
    return word.ends_with("/libclang_rt.builtins.a") && host == abi::Host::Arm &&
           !fs::exists(word, ignored);
  });
  if (isRelocatable(planned) || isStatic(planned)) return planned;

  // In this order, and before the user's libraries: libomp has stand-ins for some of Ferry's
  // routines, and GCC's libgomp for most of libomp's.
  std::string folder = session.toolchain.librariesFor(host);
  addEarly(planned,
           {"-L" + folder, "--push-state", "--no-as-needed", "-lferry", "-lomp", "--pop-state"});
  planned.words.insert(planned.words.end(), {"-rpath", folder});
  if (host == abi::kThisHost)
    planned.words.push_back("-L" + (session.toolchain.llvm_bin_dir.parent_path() / "lib").string());
  // Clang calls it for atomics and reductions on wide types, such as double complex.
  planned.words.insert(planned.words.end(), {"--as-needed", "-latomic", "--no-as-needed"});
  return planned;
}

void link(Job host_link, const Session& session) {
  if (isRelocatable(host_link)) return runJob(host_link, host_link.output(), session);
  LinkInputs inputs = scanLinkInputs(host_link);
  if (!inputs.units.empty() && isStatic(host_link))
    fail("'{}' has device code, which a -static program cannot load; link without -static",
         inputs.units.front().source);

  Units units = unitsOfHostLink(inputs, host_link, session);
  if (!units.empty()) {
    fs::path object = session.temporary("-images.o");
    std::vector<abi::Arch> archs = archsToLink(units, session.command_line);
    std::vector<codegen::LinkedImage> images =
        buildImages(units, archs, inputs, outputOf(host_link), session);
    codegen::Sharing sharing = describeSharing(images, archs, inputs);
    writeFile(object, codegen::registrationObject(images, sharing, inputs.host));
    addEarly(host_link, {object});
    keepLenders(host_link, sharing, inputs);
    if (isChecked(units, session)) addChecker(host_link);
  }
  runJob(host_link, host_link.output(), session);
  checkNothingMissed(host_link, units);
}

}  // namespace ferry::driver
