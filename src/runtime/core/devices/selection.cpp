#include "runtime/core/devices/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string>

#include "runtime/backends/device_list.h"
#include "support/error.h"
#include "support/text.h"

namespace ferry::runtime {
namespace {

using Devices = std::vector<std::unique_ptr<hal::Device>>;
using mapping::MemoryMode;

constexpr std::string_view kBuildForThisMachine =
    "rebuild with --offload-arch=native, or with FERRY_ADD_ARCH=native in the environment";

void warn(const std::string& message) { printDiagnostic("warning", {}, message); }

std::string_view backendFor(const abi::Arch& arch) {
  if (arch.simulated) return "sim";
  return arch.isa == abi::Isa::Nvptx ? "cuda" : arch.isa == abi::Isa::Amdgcn ? "hsa" : "cpu";
}

class Chooser {
 public:
  Chooser(const Libraries& libraries, const Settings& settings, bool unified)
      : settings_(settings), unified_(unified) {
    for (const auto& library : libraries)
      archs_.insert(archs_.end(), library->archs().begin(), library->archs().end());
  }

  Devices asRequested(std::vector<backends::DeviceChoice> choices) {
    for (backends::DeviceChoice& choice : choices) {
      hal::Discovery found = discover(choice.backend, choice.request);
      if (found.devices.empty())
        reasons_.push_back(
            fmt::format("FERRY_DEVICES asks for {}, but {}", choice.backend.name, found.why_none));
      std::ranges::move(found.devices, std::back_inserter(devices_));
    }
    if (devices_.empty()) fail("{}; name another back end there, or unset it", reasons());
    if (!reasons_.empty()) warn(reasons() + "; using the other devices that it names");
    return std::move(devices_);
  }

  Devices byDefault() {
    for (std::string_view name : {"cuda", "hsa"}) tryBackend(name);
    if (!devices_.empty()) return std::move(devices_);
    for (std::string_view name : {"cpu", "sim"})
      if (devices_.empty()) tryBackend(name);
    if (archs_.empty()) return std::move(devices_);

    if (devices_.empty() && settings_.offload == OffloadPolicy::Mandatory)
      fail("{}, and OMP_TARGET_OFFLOAD is mandatory; unset it to run on the host, or {}", reasons(),
           kBuildForThisMachine);
    if (!reasons_.empty())
      warn(fmt::format("{}; running on the {}", reasons(),
                       devices_.empty()
                           ? fmt::format("host instead; to offload here, {}", kBuildForThisMachine)
                           : devices_[0]->info().backend + " device instead"));
    return std::move(devices_);
  }

 private:
  hal::Discovery discover(const backends::Backend& backend, hal::DeviceRequest request) const {
    request.unified_memory = unified_ || settings_.apu_maps;
    return backend.discover(request);
  }

  // Adds the back end's devices that the program has code for. With no code at all, any will do.
  void tryBackend(std::string_view name) {
    std::vector<std::string> wanted;
    bool has_nvidia = false, has_instinct = false;
    for (const abi::Arch& arch : archs_) {
      if (backendFor(arch) != name || std::ranges::count(wanted, arch.name()) != 0) continue;
      wanted.push_back(arch.name());
      has_nvidia |= arch.isa == abi::Isa::Nvptx;
      has_instinct |= arch.lanes() == 64;
    }
    std::vector<backends::Backend> all = backends::all();
    auto backend = std::ranges::find(all, name, &backends::Backend::name);
    if (backend == all.end() || (wanted.empty() && !archs_.empty())) return;

    hal::DeviceRequest request;
    if (name == "sim" && !has_nvidia)
      request.model = !has_instinct && !wanted.empty() ? "radeon" : unified_ ? "mi300a" : "mi300x";
    hal::Discovery found = discover(*backend, request);
    size_t before = devices_.size();
    for (auto& device : found.devices) {
      auto fits = [&](const abi::Arch& arch) { return device->fit(arch) > 0; };
      if (archs_.empty() || std::ranges::any_of(archs_, fits))
        devices_.push_back(std::move(device));
      else
        found.why_none =
            fmt::format("the {} is {}", device->info().name, device->info().arch.name());
    }
    if (devices_.size() == before)
      reasons_.push_back(
          fmt::format("no device for {}: {}", fmt::join(wanted, ", "), found.why_none));
  }

  std::string reasons() const { return fmt::format("{}", fmt::join(reasons_, "; ")); }

  const Settings& settings_;
  bool unified_;
  std::vector<abi::Arch> archs_;
  Devices devices_;
  std::vector<std::string> reasons_;
};

// Sets `warning` when the mode may not be what the user expects.
MemoryMode chooseMode(const hal::DeviceInfo& info, uint32_t requirements, const Settings& settings,
                      std::string& warning) {
  if (requirements == 0) {
    if (info.reachesHostMemory())
      return info.is_apu || settings.apu_maps ? MemoryMode::ZeroCopy : MemoryMode::Copy;
    if (settings.apu_maps)
      warning = fmt::format(
          "OMPX_APU_MAPS is set, but the {} cannot reach host memory: {}; maps "
          "will copy",
          info.name, info.why_no_host_access);
    return MemoryMode::Copy;
  }
  bool self = requirements & abi::kRequiresSelfMaps;
  if (!info.reachesHostMemory()) {
    std::string problem = fmt::format(
        "the program requires {}, but the {} cannot reach all host memory: {}",
        self ? "self_maps" : "unified_shared_memory", info.name, info.why_no_host_access);
    if (!info.is_apu) fail("{}", problem);
    warning = problem + "; running with zero-copy maps all the same";
  }
  return self ? MemoryMode::SelfMaps : MemoryMode::UnifiedShared;
}

}  // namespace

void preloadBackends(const Library& library) {
  std::optional<std::string> wanted = setting("FERRY_DEVICES");
  for (const backends::Backend& backend : backends::all()) {
    auto runs = [&](const abi::Arch& arch) { return backendFor(arch) == backend.name; };
    if (backend.preload && std::ranges::any_of(library.archs(), runs) &&
        (!wanted || wanted->find(backend.name) != std::string::npos))
      backend.preload();
  }
}

std::vector<SelectedDevice> chooseDevices(const Libraries& libraries, uint32_t requirements,
                                          const Settings& settings) {
  if (settings.offload == OffloadPolicy::Disabled) return {};
  Chooser chooser(libraries, settings, requirements != 0);
  std::vector<backends::DeviceChoice> choices = backends::requestedDevices();
  Devices devices = choices.empty() ? chooser.byDefault() : chooser.asRequested(std::move(choices));

  std::vector<SelectedDevice> selected;
  std::string warning;
  for (auto& device : devices) {
    MemoryMode mode = chooseMode(device->info(), requirements, settings, warning);
    selected.push_back({std::move(device), mode});
  }
  if (!warning.empty()) warn(warning);
  return selected;
}

}  // namespace ferry::runtime
