#include "toolchain/native_gpus.h"

#include <dlfcn.h>

#include <algorithm>
#include <fstream>
#include <optional>

#include "support/error.h"

namespace ferry::driver {
namespace fs = std::filesystem;
namespace {

std::optional<abi::Arch> knownArch(const std::string& name) {
  try {
    return abi::parseArch(name);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void addGpu(std::vector<abi::Arch>& archs, const std::optional<abi::Arch>& arch,
            std::string_view name) {
  if (!arch)
    printDiagnostic("warning", {},
                    fmt::format("leaving out this machine's {} GPU, which Ferry cannot build for; "
                                "--offload-arch=cpu silences this",
                                name));
  else if (std::ranges::find(archs, *arch) == archs.end())
    archs.push_back(*arch);
}

// PTX for an older GPU runs on a newer one.
std::optional<abi::Arch> newestNvidiaUpTo(int capability) {
  for (; capability > 0; capability--)
    if (auto arch = knownArch(fmt::format("sm_{}", capability))) return arch;
  return std::nullopt;
}

void addNvidiaGpus(std::vector<abi::Arch>& archs, const fs::path& root) {
  std::error_code ignored;
  if (!exists(root / "dev/nvidiactl", ignored) && !exists(root / "dev/dxg", ignored)) return;
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (!driver) return;
  auto init = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  auto device_at = reinterpret_cast<int (*)(int*, int)>(dlsym(driver, "cuDeviceGet"));
  auto attribute = reinterpret_cast<int (*)(int*, int, int)>(dlsym(driver, "cuDeviceGetAttribute"));
  if (!init || !device_at || !attribute || init(0) != 0) return;

  constexpr int kCapabilityMajor = 75, kCapabilityMinor = 76;
  for (int index = 0, device = 0; device_at(&device, index) == 0; index++) {
    int major = 0, minor = 0;
    attribute(&major, kCapabilityMajor, device);
    attribute(&minor, kCapabilityMinor, device);
    addGpu(archs, newestNvidiaUpTo(major * 10 + minor), fmt::format("sm_{}{}", major, minor));
  }
}

// The kernel lists each processor with a line such as "gfx_target_version 90010", for gfx90a.
void addAmdGpus(std::vector<abi::Arch>& archs, const fs::path& root) {
  std::error_code ignored;
  for (const auto& node :
       fs::directory_iterator(root / "sys/class/kfd/kfd/topology/nodes", ignored)) {
    std::ifstream properties(node.path() / "properties");
    std::string key;
    for (uint64_t value = 0; properties >> key >> value;) {
      if (key != "gfx_target_version" || value == 0) continue;
      std::string name = fmt::format("gfx{}{}{:x}", value / 10000, value / 100 % 100, value % 100);
      addGpu(archs, knownArch(name), name);
    }
  }
}

}  // namespace

std::vector<abi::Arch> nativeGpus(const fs::path& root) {
  std::vector<abi::Arch> archs;
  addNvidiaGpus(archs, root);
  addAmdGpus(archs, root);
  return archs;
}

}  // namespace ferry::driver
