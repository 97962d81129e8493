#include "compiler/passes/cpu/image/system_libraries.h"

#include <algorithm>

namespace ferry::passes::cpu {
namespace fs = std::filesystem;
namespace {

// Leaves out those that the machine lacks.
std::vector<fs::path> find(std::initializer_list<const char*> names, const Options& options) {
  std::vector<fs::path> folders = options.library_folders, found;
  folders.push_back(fs::path("/usr/lib") / abi::nameOf(options.host));
  std::error_code unreadable;
  for (const char* name : names) {
    auto folder = std::ranges::find_if(
        folders, [&](const fs::path& place) { return exists(place / name, unreadable); });
    if (folder != folders.end()) found.push_back(*folder / name);
  }
  return found;
}

// Their routines describe the host's threads and devices, which is wrong inside a region.
bool isHostOpenMp(const fs::path& library) {
  std::string name = library.filename();
  return name.starts_with("libomp") || name.starts_with("libgomp") || name.starts_with("libferry.");
}

}  // namespace

std::vector<fs::path> systemLibraries(const Options& options) {
  return find({"libm.so.6", "libmvec.so.1", "libc.so.6", "libgcc_s.so.1", "libatomic.so.1"},
              options);
}

std::vector<fs::path> callableLibraries(const Options& options) {
  std::vector<fs::path> libraries = options.shared_libraries;
  std::erase_if(libraries, isHostOpenMp);
  for (const fs::path& path : systemLibraries(options)) {
    auto same = [&](const fs::path& known) { return equivalent(known, path); };
    if (std::ranges::none_of(libraries, same)) libraries.push_back(path);
  }
  return libraries;
}

std::vector<fs::path> helperArchives(const Options& options) {
  if (options.host != abi::Host::Arm) return {};
  return find({"libgcc.a"}, options);
}

}  // namespace ferry::passes::cpu
