// An MPI library's mpi.mod is for the compiler that built it, but its mpif.h is plain Fortran, and
// its routines are plain external procedures. A module of those two stands in for it. It is kept
// in the user's cache, since Flang needs it again for every module that has used it.
#include "compiler/driver/fortran/mpi_module.h"

#include <fmt/format.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <vector>

#include "compiler/driver/run_job.h"
#include "support/files.h"
#include "support/text.h"

namespace ferry::driver {
namespace {

namespace fs = std::filesystem;

using Files = std::map<std::string, std::string>;  // contents by name

// Debian's link to the headers of its default MPI.
constexpr char kSystemMpi[] = "/usr/include/x86_64-linux-gnu/mpi";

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

bool hasFlangsModule(const fs::path& folder) {
  std::string first_line;
  std::getline(std::ifstream(folder / "mpi.mod"), first_line);
  return contains(first_line, "!mod$");
}

// Not a program's own stand-in for a serial build, which has no C header beside it.
bool hasMpiHeaders(const fs::path& folder) {
  std::error_code unreadable;
  return exists(folder / "mpif.h", unreadable) && exists(folder / "mpi.h", unreadable);
}

bool mentionsMpi(const std::string& source) {
  return fs::is_regular_file(source) && contains(normalised(readFile(source)), "usempi");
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
    if (previous == "int" && word.starts_with("MPI_") && contains(word, "("))
      routines.insert(normalised(word.substr(0, word.find('('))));
  std::string source = "module mpi\n  implicit none\n  include 'mpif.h'\n";
  for (const std::string& routine : routines) source += "  external :: " + routine + "\n";
  return source + "end module\n";
}

Files sourcesFor(const fs::path& mpi) {
  Files files = {{"mpi.f90", moduleSource(readFile(mpi / "mpi.h"))}};
  for (const fs::directory_entry& entry : fs::directory_iterator(mpi))
    if (std::string name = entry.path().filename(); name.starts_with("mpif"))
      files[name] = withoutQuadruplePrecision(readFile(entry.path()));
  return files;
}

fs::path cachedFolder(const fs::path& mpi, const std::string& compiler) {
  std::string everything = compiler + readFile(mpi / "mpi.h") + readFile(mpi / "mpif.h");
  const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  fs::path root = cache && *cache ? fs::path(cache) : fs::path(home ? home : ".") / ".cache";
  return root / "ferry" / fmt::format("mpi-{:016x}", llvm::xxh3_64bits(everything));
}

// Returns the folder that holds it: a temporary one if the cache cannot be written. The module
// goes in last, so that a compile that runs beside this one finds all or nothing.
fs::path buildModule(const Files& files, const std::string& compiler, const fs::path& cached,
                     const Session& session) {
  fs::path folder = session.temporary(".mpi");
  fs::create_directory(folder);
  for (const auto& [name, contents] : files) writeFile(folder / name, contents);
  runJob({{compiler, "-fc1", "-fsyntax-only", "-w", "-module-dir", folder, folder / "mpi.f90"}},
         "mpif.h", session);
  try {
    fs::create_directories(cached);
    for (const auto& [name, contents] : files) writeFile(cached / name, contents);
    writeFile(cached / "mpi.mod", readFile(folder / "mpi.mod"));
    return cached;
  } catch (const std::runtime_error&) {
    return folder;
  }
}

}  // namespace

void provideMpiModule(Job& job, const Session& session) {
  std::vector<fs::path> folders = searchedFolders(job);
  if (std::ranges::any_of(folders, hasFlangsModule)) return;
  auto named = std::ranges::find_if(folders, hasMpiHeaders);
  fs::path mpi = named != folders.end() ? *named : kSystemMpi;
  if (!hasMpiHeaders(mpi)) return;
  fs::path folder = cachedFolder(mpi, job.words[0]);
  bool is_built = exists(folder / "mpi.mod");
  if (named == folders.end() && !mentionsMpi(job.input())) {
    // A module that the source uses may have used it.
    if (is_built) job.add({"-I", folder});
    return;
  }
  if (!is_built) folder = buildModule(sourcesFor(mpi), job.words[0], folder, session);
  job.words.insert(job.words.begin() + 2, {"-I", folder});
}

}  // namespace ferry::driver
