// ferry-cc, ferry-c++ and ferry-fc, and the `ld` through which other compilers link device code.
#include <cstdlib>

#include "compiler/driver/clang/compile.h"
#include "compiler/driver/fortran/compile.h"
#include "compiler/driver/fortran/mpi_module.h"
#include "compiler/driver/help.h"
#include "compiler/driver/interrupts.h"
#include "compiler/driver/link/as_linker.h"
#include "compiler/driver/link/link.h"
#include "compiler/driver/plan.h"
#include "compiler/driver/run_job.h"
#include "support/error.h"
#include "support/files.h"

namespace ferry::driver {
namespace {

// Links named c++ or gfortran work too.
Language languageOf(std::string_view command) {
  auto has = [&](std::string_view part) { return command.find(part) != command.npos; };
  if (has("++") || has("cxx")) return Language::Cxx;
  return has("fc") || has("fort") || has("flang") || has("f9") ? Language::Fortran : Language::C;
}

// --version, -dumpmachine, -print-search-dirs and their like.
void answerQuery(const Session& session) {
  Job query = plainDriverJob(session);
  if (session.command_line.dry_run) query.words.emplace_back("-###");
  if (int status = execute(query, Capture::Nothing, session).status) throw JobFailed{status};
  // Last, because build systems take the first version that they see for the front end's.
  if (session.command_line.version) fmt::print("Ferry {}\n", FERRY_VERSION);
}

void runPlan(Plan plan, const Session& session) {
  const CommandLine& line = session.command_line;
  fmt::print(stderr, "{}{}", line.verbose || line.dry_run ? plan.banner : "", plan.diagnostics);
  ClangCompile clang(session);
  for (Job& job : plan.jobs) {
    if (isLink(job)) job = hostLinkJob(std::move(job), session);
    if (line.dry_run) {
      announce(job, session);
    } else if (isLink(job)) {
      link(std::move(job), session);
    } else if (job.has("-fc1") && line.openmp) {
      if (!job.valueJoinedTo("-fopenmp-version=")) job.add({"-fopenmp-version=51"});
      runWithMpiModules(std::move(job), session,
                        [&](Job attempt) { compileFortran(std::move(attempt), session); });
    } else if (job.has("-fc1") && line.host != abi::kThisHost) {
      fail(
          "with -fno-openmp, Flang would give '{}' this machine's kinds, and not those of {}; "
          "leave that flag out",
          job.input(), abi::nameOf(line.host));
    } else {
      clang.run(std::move(job));
    }
  }
  clang.finish();
}

void compile(const std::string& command, const Session& session) {
  const CommandLine& line = session.command_line;
  if (line.help)
    return fmt::print(fmt::runtime(kHelp), command,
                      session.language == Language::Fortran ? "flang-22" : "clang-22");
  Plan plan = line.version ? Plan() : planJobs(session);
  if (plan.jobs.empty()) return answerQuery(session);
  runPlan(std::move(plan), session);
}

void run(const std::string& command, std::span<const std::string> arguments) {
  bool as_linker = command == "ld" || command.starts_with("ld.");
  Session session{.language = languageOf(command)};
  // A linker's flags are its own, but the environment counts there too.
  session.command_line =
      parseCommandLine(as_linker ? arguments.first(0) : arguments, session.language);
  session.toolchain = findToolchain(session.command_line.cuda_path, session.command_line.rocm_path);

  TemporaryDirectory scratch;
  session.scratch = scratch.path();
  // The front ends' drivers then name their intermediate files in it too.
  setenv("TMPDIR", session.scratch.c_str(), 1);
  removeOnAbruptExit(session.scratch);
  if (as_linker)
    actAsLinker(command, arguments, session);
  else
    compile(command, session);
}

}  // namespace
}  // namespace ferry::driver

int main(int argc, char** argv) {
  try {
    ferry::driver::run(std::filesystem::path(argv[0]).filename(),
                       std::vector<std::string>(argv + 1, argv + argc));
    return 0;
  } catch (const ferry::driver::JobFailed& failure) {
    return failure.status;
  } catch (const ferry::Error& error) {
    ferry::printError(error);
  } catch (const std::filesystem::filesystem_error& error) {
    ferry::printDiagnostic("error", {}, error.what());
  }
  return 1;
}
