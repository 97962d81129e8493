#include "toolchain/toolchain.h"

#include <unistd.h>

#include <cstdlib>
#include <vector>

#include "support/error.h"
#include "support/process.h"

namespace ferry::driver {
namespace fs = std::filesystem;
namespace {

fs::path pathVariable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool holds(const fs::path& folder, std::string_view file) {
  std::error_code ignored;
  return !folder.empty() && exists(folder / file, ignored);
}

// A path from the command line is the only one tried, so that a toolkit can be hidden with it.
fs::path findCuda(const fs::path& given) {
  std::vector<fs::path> roots = {given};
  if (given.empty()) {
    roots = {pathVariable("CUDA_HOME"), pathVariable("CUDA_PATH")};
    if (auto ptxas = findOnPath("ptxas"))
      roots.push_back(canonical(*ptxas).parent_path().parent_path());
    roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"});
  }
  for (std::string_view wanted : {"nvvm/libdevice/libdevice.10.bc", "bin/ptxas"})
    for (const fs::path& root : roots)
      if (holds(root, wanted)) return root;
  return {};
}

fs::path findRocmBitcode(const fs::path& given) {
  std::vector<fs::path> roots = {given};
  if (given.empty())
    roots = {pathVariable("ROCM_PATH"), "/opt/rocm",
             fs::path("/usr/lib") / abi::nameOf(abi::kThisHost)};
  for (const fs::path& root : roots) {
    if (holds(root, "ocml.bc")) return root;
    if (holds(root, "amdgcn/bitcode/ocml.bc")) return root / "amdgcn/bitcode";
  }
  return {};
}

std::string_view packageOf(std::string_view program) {
  if (program.starts_with("clang")) return "clang-22";
  if (program == "ld.lld") return "lld-22";
  return program.starts_with("llvm-") ? "llvm-22" : "flang-22";
}

}  // namespace

fs::path Toolchain::program(std::string_view name) const {
  fs::path path = llvm_bin_dir / name;
  if (access(path.c_str(), X_OK) != 0)
    fail(
        "cannot find {} at '{}'; install the package {}, or set FERRY_LLVM_ROOT to where LLVM 22 "
        "is",
        name, path.string(), packageOf(name));
  return path;
}

fs::path Toolchain::linker(std::string name, abi::Host host) const {
  if (name == "ld.lld") return program(name);
  std::string package = "binutils";
  if (host != abi::kThisHost) {
    name = fmt::format("{}-{}", abi::nameOf(host), name);
    package += fmt::format("-{}", abi::nameOf(host));
  }
  std::optional<fs::path> found = findOnPath(name);
  if (!found) fail("cannot find the linker '{}' on PATH; install the package {}", name, package);
  if (equivalent(*found, resource_dir / "linker/ld"))
    fail("'{}' hides the system's linker; take its folder off PATH", found->string());
  return *found;
}

fs::path Toolchain::librariesFor(abi::Host host) const {
  fs::path folder = abi::librariesFor(host, resource_dir);
  if (host == abi::kThisHost || holds(folder, "libferry.so")) return folder;
  fail("this Ferry has no runtime for {}; {}", abi::nameOf(host),
       host == abi::Host::Arm ? "add it with './dev arm' in Ferry's source, and install again"
                              : "build on such a machine");
}

Toolchain findToolchain(const fs::path& cuda_path, const fs::path& rocm_path) {
  fs::path prefix = fs::canonical("/proc/self/exe").parent_path().parent_path();
  fs::path llvm = pathVariable("FERRY_LLVM_ROOT");
  return {.resource_dir = prefix / FERRY_RESOURCE_SUBDIR,
          .llvm_bin_dir = (llvm.empty() ? FERRY_LLVM_ROOT : llvm) / "bin",
          .cuda_dir = findCuda(cuda_path),
          .rocm_bitcode_dir = findRocmBitcode(rocm_path)};
}

}  // namespace ferry::driver
