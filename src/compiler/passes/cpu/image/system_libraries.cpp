#include "compiler/passes/cpu/image/system_libraries.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>

namespace ferry::passes::cpu {
namespace {

// Empty when the machine lacks it.
std::filesystem::path pathOf(const char* name) {
  void* handle = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  if (!handle) return {};
  link_map* loaded = nullptr;
  std::filesystem::path path = dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0 ? loaded->l_name : "";
  dlclose(handle);
  return path;
}

// Their routines describe the host's threads and devices, which is wrong inside a region.
bool isHostOpenMp(const std::filesystem::path& library) {
  std::string name = library.filename();
  return name.starts_with("libomp") || name.starts_with("libgomp") || name.starts_with("libferry.");
}

}  // namespace

std::vector<std::filesystem::path> callableLibraries(const Options& options) {
  std::vector<std::filesystem::path> libraries = options.shared_libraries;
  std::erase_if(libraries, isHostOpenMp);
  for (const char* name :
       {"libm.so.6", "libmvec.so.1", "libc.so.6", "libgcc_s.so.1", "libatomic.so.1"}) {
    std::filesystem::path path = pathOf(name);
    auto same = [&](const std::filesystem::path& known) { return equivalent(known, path); };
    if (!path.empty() && std::ranges::none_of(libraries, same)) libraries.push_back(path);
  }
  return libraries;
}

}  // namespace ferry::passes::cpu
