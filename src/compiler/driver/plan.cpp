#include "compiler/driver/plan.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "compiler/driver/architectures.h"
#include "compiler/driver/clang/device_job.h"
#include "compiler/driver/run_job.h"
#include "support/error.h"
#include "support/text.h"

namespace ferry::driver {
namespace {

// Takes one line of quoted words, in which a line break may be part of a word.
Job takeJob(std::string_view& text) {
  Job job;
  bool in_word = false;
  for (; !text.empty() && (in_word || text[0] != '\n'); text.remove_prefix(1)) {
    if (text[0] == '"') {
      in_word = !in_word;
      if (in_word) job.words.emplace_back();
    } else if (in_word) {
      if (text[0] == '\\' && text.size() > 1) text.remove_prefix(1);
      job.words.back() += text[0];
    }
  }
  return job;
}

bool isDiagnostic(std::string_view line) {
  return std::ranges::any_of(std::array{"error: ", "warning: ", "note: ", "remark: "},
                             [&](const char* mark) { return line.find(mark) != line.npos; });
}

// Flang's driver cannot emit device bitcode, so its device jobs are made from the host's instead.
std::vector<std::string> clangOffloadFlags(const Session& session) {
  std::vector<std::string> flags = {"--start-no-unused-arguments", "-nogpulib", "-nogpuinc",
                                    "-foffload-lto",
                                    // Ferry reads no CUDA header, and finds the toolkit itself.
                                    "--cuda-path=/nonexistent", "--cuda-feature=+ptx90", "-isystem",
                                    session.toolchain.resource_dir / "include"};
  // So it is on the host. Clang would leave it signed on GPUs.
  if (session.command_line.host == abi::Host::Arm) flags.emplace_back("-funsigned-char");
  std::string triples;
  for (const abi::Arch& arch : frontEndArchs(session.command_line.archs)) {
    std::string triple(arch.triple(session.command_line.host));
    if (triples.find(triple) == std::string::npos) triples += (triples.empty() ? "" : ",") + triple;
    if (arch.isGpu())
      flags.insert(flags.end(), {"-Xopenmp-target=" + triple, "--offload-arch=" + arch.processor});
  }
  flags.insert(flags.end(), {"-fopenmp-targets=" + triples, "--end-no-unused-arguments"});
  return flags;
}

// The drivers decide this by looking at their stderr, which Ferry reads through a pipe.
bool wantsColour() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) && terminal && std::string_view(terminal) != "dumb" &&
         !std::getenv("NO_COLOR");
}

std::string_view driverName(Language language) {
  if (language == Language::Fortran) return "flang";
  return language == Language::Cxx ? "clang++" : "clang";
}

bool isAboutGpu(std::string_view diagnostic) {
  return std::ranges::any_of(
      std::array{"'nvptx64", "'amdgcn", "offload arch '"},
      [&](const char* mark) { return diagnostic.find(mark) != diagnostic.npos; });
}

// Clang refuses some of the host's flags, such as -fveclib and -gz, once a GPU is among its
// targets. Marks as the host's the ones that it named, and returns whether there were any.
bool keepRefusedFlagsForHost(Job& driver, std::string_view diagnostics) {
  bool changed = false;
  for (const std::string& line : split(diagnostics, '\n')) {
    std::vector<std::string> pieces = split(line, '\'');
    if (!isAboutGpu(line) || pieces.size() < 2) continue;
    for (size_t index = 1; index < driver.words.size(); index++) {
      const std::string& word = driver.words[index];
      bool named = word.starts_with(pieces[1]) || word.ends_with('=' + pieces[1]);
      if (!named || !word.starts_with('-') || driver.words[index - 1].starts_with("-X")) continue;
      driver.words.insert(driver.words.begin() + index++, "-Xarch_host");
      changed = true;
    }
  }
  return changed;
}

// For a device on Arm, Clang's driver takes the value of -march for the name of a processor, and
// refuses it. So these flags go to the host alone, and cpu is then given the host's processor.
void keepArmFlagsForHost(Job& driver) {
  for (size_t index = 1; index < driver.words.size(); index++) {
    const std::string& word = driver.words[index];
    bool is_arms = word.starts_with("-march=") || word.ends_with("outline-atomics");
    if (is_arms && word.starts_with("-m") && !driver.words[index - 1].starts_with("-X"))
      driver.words.insert(driver.words.begin() + index++, "-Xarch_host");
  }
}

void giveCpuTheHostsProcessor(Plan& plan) {
  const Job* host = nullptr;
  for (Job& job : plan.jobs) {
    if (!job.has("-cc1")) continue;
    if (!isDeviceJob(job)) host = &job;
    if (!host || host == &job || archOfDeviceJob(job).isGpu()) continue;
    for (const char* flag : {"-target-cpu", "-target-feature"}) {
      job.remove(flag, 1);
      for (size_t index = 1; index < host->words.size(); index++)
        if (host->words[index - 1] == flag) job.add({flag, host->words[index]});
    }
  }
}

// Clang's driver hands Fortran to GCC, which would build no device code; Flang's cannot compile C.
void rejectOtherLanguages(const Plan& plan, Language language) {
  for (const Job& job : plan.jobs) {
    if (job.valueAfter("-x").value_or("").starts_with("f95") && !job.has("-fc1"))
      fail("'{}' is Fortran; compile it with ferry-fc", job.input());
    if (language == Language::Fortran && job.has("-cc1"))
      fail("'{}' is not Fortran; compile it with ferry-cc -c or ferry-c++ -c, and link its object",
           job.input());
  }
}

}  // namespace

Plan parsePlan(std::string_view text) {
  Plan plan;
  while (!text.empty()) {
    if (text.starts_with(" \"")) plan.jobs.push_back(takeJob(text));
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.empty() || line == " (in-process)") continue;
    (isDiagnostic(line) ? plan.diagnostics : plan.banner).append(line).append("\n");
  }
  return plan;
}

Job plainDriverJob(const Session& session) {
  const CommandLine& line = session.command_line;
  Job job{{session.toolchain.program(driverName(session.language))}};
  job.words.insert(job.words.end(), line.forwarded.begin(), line.forwarded.end());
  return job;
}

Plan planJobs(const Session& session) {
  std::vector<std::string> flags = {"-###"};
  if (wantsColour()) flags.emplace_back("-fcolor-diagnostics");
  if (session.command_line.openmp) {
    flags.emplace_back("-fopenmp");
    if (session.language != Language::Fortran)
      std::ranges::copy(clangOffloadFlags(session), std::back_inserter(flags));
  }
  Job driver = plainDriverJob(session);
  driver.words.insert(driver.words.begin() + 1, flags.begin(), flags.end());
  bool offloads_on_arm = session.command_line.host == abi::Host::Arm &&
                         session.command_line.openmp && session.language != Language::Fortran;
  if (offloads_on_arm) keepArmFlagsForHost(driver);

  ProcessResult result = execute(driver, Capture::Both, session);
  if (keepRefusedFlagsForHost(driver, parsePlan(result.output).diagnostics))
    result = execute(driver, Capture::Both, session);
  Plan plan = parsePlan(result.output);
  if (result.signal != 0) fail("'{}' crashed on this command line", driver.words[0]);
  rejectOtherLanguages(plan, session.language);
  if (offloads_on_arm) giveCpuTheHostsProcessor(plan);
  if (result.status == 0) return plan;
  if (plan.diagnostics.find("and OPENMP offloading compilation") != std::string::npos)
    fail(
        "Ferry does not compile CUDA or HIP; compile that file with nvcc, hipcc or clang, and link "
        "its object");
  fmt::print(stderr, "{}", plan.diagnostics.empty() ? result.output : plan.diagnostics);
  throw JobFailed{result.status};
}

}  // namespace ferry::driver
