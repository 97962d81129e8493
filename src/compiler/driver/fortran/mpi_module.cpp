// An MPI library's module files are for the compiler that built it, so Ferry builds stand-ins:
//
//   mpi      from mpif.h, which is plain Fortran, and the names of the routines in mpi.h;
//   mpi_f08  from the library's own module file: see gfortran_module.h.
//
// Each is built when ferry-flang first stops for want of it. It is kept in the user's cache, since
// Flang needs it again for every module that has used it.
#include "compiler/driver/fortran/mpi_module.h"

#include <fmt/format.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <vector>

#include "compiler/driver/fortran/compile.h"
#include "compiler/driver/fortran/gfortran_module.h"
#include "compiler/driver/run_job.h"
#include "compiler/flang/arguments.h"
#include "support/files.h"
#include "support/text.h"

namespace ferry::driver {
namespace {

namespace fs = std::filesystem;

using Files = std::map<std::string, std::string>;  // contents by name

// Debian's link to the headers of its default MPI, and the way from Open MPI's to its modules.
fs::path systemMpi(abi::Host host) { return fs::path("/usr/include") / abi::nameOf(host) / "mpi"; }
constexpr char kToOpenMpiModules[] = "../../fortran/gfortran-mod-15/openmpi";
// Raise it when the stand-ins' sources change, since caches outlast an upgrade.
constexpr int kStandInVersion = 1;

struct StandIn {
  std::string name;
  std::function<Files()> sources;  // NAME.f90, and what that includes
  fs::path folder;                 // in the cache
  bool hides_original = false;     // its folder must come before the user's
};

bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

std::vector<fs::path> searchedFolders(const Job& job) {
  std::vector<fs::path> folders = {"."};
  for (size_t i = 0; i + 1 < job.words.size(); i++) {
    const std::string& word = job.words[i];
    if (word == "-I" || word == "-module-dir")
      folders.emplace_back(job.words[i + 1]);
    else if (word.starts_with("-I"))
      folders.emplace_back(word.substr(2));
  }
  return folders;
}

bool isFlangsModule(const fs::path& file) {
  std::string first_line;
  std::getline(std::ifstream(file), first_line);
  return contains(first_line, "!mod$");
}

std::vector<fs::path> filesCalled(const std::string& name, const std::vector<fs::path>& folders) {
  std::vector<fs::path> files;
  std::error_code unreadable;
  for (const fs::path& folder : folders)
    if (exists(folder / name, unreadable)) files.push_back(folder / name);
  return files;
}

// Not a program's own stand-in for a serial build, which has no C header beside it.
bool hasMpiHeaders(const fs::path& folder) {
  std::error_code unreadable;
  return exists(folder / "mpif.h", unreadable) && exists(folder / "mpi.h", unreadable);
}

// Debian's Flang has no 128-bit reals, and Open MPI declares an MPI_SIZEOF for them.
std::string withoutQuadruplePrecision(const std::string& header) {
  std::string kept, procedure;
  std::istringstream lines(header);
  for (std::string line; std::getline(lines, line);) {
    std::string statement = normalised(line);
    (procedure.empty() && !statement.starts_with("subroutine") ? kept : procedure) += line + "\n";
    if (!statement.starts_with("endsubroutine")) continue;
    if (!contains(procedure, "REAL128")) kept += procedure;
    procedure.clear();
  }
  return kept + procedure;
}

// Declaring the routines lets a program name them in `use mpi, only:`.
std::string moduleSource(const std::string& c_header) {
  std::set<std::string> routines;
  std::istringstream prototypes(c_header);
  for (std::string previous, word; prototypes >> word; previous = word)
    if (previous == "int" && word.starts_with("MPI_") && contains(word, "(") &&
        !contains(word, "_FN"))  // mpif.h declares the predefined callbacks
      routines.insert(normalised(word.substr(0, word.find('('))));
  std::string source = "module mpi\n  implicit none\n  include 'mpif.h'\n";
  for (const std::string& routine : routines) source += "  external :: " + routine + "\n";
  return source + "end module\n";
}

Files sourcesFor(const fs::path& mpi) {
  std::string prototypes;
  for (const char* header : {"mpi.h", "mpi_proto.h", "mpio.h"})  // the last two are MPICH's
    if (exists(mpi / header)) prototypes += readFile(mpi / header);
  Files files = {{"mpi.f90", moduleSource(prototypes)}};
  for (const fs::directory_entry& entry : fs::directory_iterator(mpi))
    if (std::string name = entry.path().filename(); name.starts_with("mpif"))
      files[name] = withoutQuadruplePrecision(readFile(entry.path()));
  return files;
}

fs::path cachedFolder(const std::string& origin) {
  const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  fs::path root = cache && *cache ? fs::path(cache) : fs::path(home ? home : ".") / ".cache";
  return root / "ferry" / fmt::format("mpi-{}-{:016x}", kStandInVersion, llvm::xxh3_64bits(origin));
}

// Each of these gives nothing if there is no MPI, or if Flang has built such a module.
std::optional<StandIn> standInForMpi(const std::vector<fs::path>& folders, const fs::path& system,
                                     const std::string& built_by) {
  std::vector<fs::path> originals = filesCalled("mpi.mod", folders);
  auto named = std::ranges::find_if(folders, hasMpiHeaders);
  fs::path mpi = named != folders.end() ? *named : system;
  if (std::ranges::any_of(originals, isFlangsModule) || !hasMpiHeaders(mpi)) return std::nullopt;
  return StandIn{"mpi", [mpi] { return sourcesFor(mpi); },
                 cachedFolder(built_by + readFile(mpi / "mpi.h") + readFile(mpi / "mpif.h")),
                 named != folders.end() || !originals.empty()};
}

std::optional<StandIn> standInForMpiF08(const std::vector<fs::path>& folders,
                                        const fs::path& system, const std::string& built_by) {
  std::vector<fs::path> originals = filesCalled("mpi_f08.mod", folders);
  bool is_named = !originals.empty();
  if (!is_named && std::ranges::none_of(folders, hasMpiHeaders))
    originals = filesCalled("mpi_f08.mod", {system, system / kToOpenMpiModules});
  if (originals.empty() || std::ranges::any_of(originals, isFlangsModule)) return std::nullopt;
  fs::path original = originals.front();
  return StandIn{"mpi_f08",
                 [original] { return Files{{"mpi_f08.f90", translateGfortranModule(original)}}; },
                 cachedFolder(built_by + readFile(original)), is_named};
}

bool isBuilt(const StandIn& module) { return exists(module.folder / (module.name + ".mod")); }

// Leaves it in a temporary folder if the cache cannot be written. The module goes in last, so that
// a compile that runs beside this one finds all or nothing.
void build(StandIn& module, const std::string& compiler, const Session& session) {
  fs::path folder = session.temporary(".mpi"), last = module.name + ".mod";
  fs::create_directory(folder);
  for (const auto& [name, contents] : module.sources()) writeFile(folder / name, contents);
  Job job{{compiler, "-fc1", "-triple", std::string(abi::tripleOf(session.command_line.host)),
           "-fsyntax-only", "-w", "-module-dir", folder, folder / (module.name + ".f90")}};
  runJob(withOurFrontEnd(job, session), module.name, session);
  try {
    fs::create_directories(module.folder);
    for (const fs::path& file : fs::directory_iterator(folder))
      if (file.filename() != last) writeFile(module.folder / file.filename(), readFile(file));
    writeFile(module.folder / last, readFile(folder / last));
  } catch (const std::runtime_error&) {
    module.folder = folder;
  }
}

}  // namespace

void runWithMpiModules(Job job, const Session& session, const std::function<void(Job)>& run) {
  const std::string compiler = job.words[0];
  std::vector<fs::path> folders = searchedFolders(job);
  fs::path system = systemMpi(session.command_line.host);
  std::string built_by = compiler + system.string();
  std::vector<StandIn> missing;
  auto use = [&](const StandIn& module) {
    job.words.insert(module.hides_original ? job.words.begin() + 2 : job.words.end() - 1,
                     {"-I", module.folder});
  };
  for (std::optional<StandIn> module :
       {standInForMpi(folders, system, built_by), standInForMpiF08(folders, system, built_by)}) {
    if (!module) continue;
    // Its copy of mpif.h is read before there is a tree to look at.
    if (module->name == "mpi" && module->hides_original && !isBuilt(*module))
      build(*module, compiler, session);
    if (isBuilt(*module))
      use(*module);
    else
      missing.push_back(*module);
  }
  while (true) {
    Job attempt = job;
    for (const StandIn& module : missing)
      attempt.add({std::string(flang::kMissingModuleFlag) + module.name});
    try {
      return run(std::move(attempt));
    } catch (const JobFailed& failure) {
      size_t wanted = failure.status - flang::kWantsModuleStatus;
      if (wanted >= missing.size()) throw;
      build(missing[wanted], compiler, session);
      use(missing[wanted]);
      missing.erase(missing.begin() + wanted);
    }
  }
}

}  // namespace ferry::driver
