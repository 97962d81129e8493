#include "runtime/backends/cpu/module.h"

#include <algorithm>
#include <map>

#include "abi/kernel_language.h"
#include "runtime/backends/common/shared_object.h"
#include "runtime/backends/cpu/machine.h"
#include "runtime/backends/cpu/openmp/entry_points.h"
#include "runtime/backends/cpu/openmp/settings.h"
#include "support/error.h"

namespace ferry::backends::cpu {
namespace {

std::string_view codeOf(const abi::Image& image) {
  const abi::Payload* payload = image.payload(abi::PayloadKind::SharedObject);
  if (!payload) fail("the image for cpu holds no code; link the program again");
  return payload->bytes;
}

abi::CpuLinkage& bind(const SharedObject& object) {
  std::optional<hal::Symbol> symbol = object.symbol(abi::kCpuLinkageSymbol);
  if (!symbol) fail("the image for cpu was not made by Ferry; link the program again");
  auto& linkage = *static_cast<abi::CpuLinkage*>(symbol->address);
  if (linkage.version > abi::kCpuAbiVersion)
    fail("the image for cpu has version {} and this runtime knows {}; use a newer Ferry",
         linkage.version, abi::kCpuAbiVersion);
  for (abi::CpuImport& import : std::span(linkage.imports, linkage.import_count)) {
    import.address = findEntryPoint(import.name);
    if (!import.address)
      fail("the image for cpu calls '{}', which this runtime lacks; use a newer Ferry",
           import.name);
  }
  if (linkage.vector_level) *linkage.vector_level = machine().vector_level;
  return linkage;
}

class Module final : public hal::Module {
 public:
  // Every kernel is looked up now: the thread that first launches one may have to do so while
  // another, which waits for it, holds the loader's lock.
  explicit Module(const abi::Image& image) : object_(codeOf(image)) {
    for (const abi::KernelInfo& info : image.kernels) {
      auto code = reinterpret_cast<abi::CpuKernel>(object_.function(info.name));
      if (!code) fail("the image for cpu lacks the kernel '{}'; link the program again", info.name);
      kernels_.try_emplace(&info, info, code);
    }
    bind(object_).construct();
  }

  hal::Kernel& kernel(const abi::KernelInfo& info) override { return kernels_.at(&info); }

  std::optional<hal::Symbol> variable(const std::string& name) override {
    return object_.symbol(name);
  }

 private:
  SharedObject object_;
  std::map<const abi::KernelInfo*, Kernel> kernels_;
};

}  // namespace

// These are bounds. The kernel's own constructs decide how many threads really start, and a bound
// of one is a promise of order, so it is reported only when the program asked for it.
hal::LaunchShape Kernel::shape(const hal::LaunchRequest& request) const {
  constexpr uint64_t kTeamsPerCore = 8;  // to even out a loop's load
  if (request.dynamic_shared_bytes > abi::kMostDynamicTeamBytes)
    fail(
        "this region asks for {} bytes of dynamic team memory, and the cpu device has {}; ask for "
        "less",
        request.dynamic_shared_bytes, abi::kMostDynamicTeamBytes);
  uint32_t most = machine().max_threads;
  uint32_t usual = hasGpuTeams() ? info_.max_threads : most;
  uint64_t fewest = std::max(machine().cores, 2U);
  auto teams =
      static_cast<uint32_t>(std::clamp(request.trip_count, fewest, kTeamsPerCore * fewest));
  return {.teams = request.teams != 0 ? request.teams : teams,
          .threads = request.threads != 0 ? std::min(request.threads, most) : usual,
          .trip_count = request.trip_count,
          .dynamic_shared_bytes = request.dynamic_shared_bytes};
}

std::unique_ptr<hal::Module> loadModule(const abi::Image& image) {
  settings();  // a bad value must fail here: no exception can leave a kernel
  return std::make_unique<Module>(image);
}

}  // namespace ferry::backends::cpu
