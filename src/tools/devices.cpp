// ferry devices
#include <nlohmann/json.hpp>

#include "runtime/backends/device_list.h"
#include "support/error.h"
#include "support/text.h"
#include "tools/commands.h"
#include "tools/output.h"

namespace ferry::tools {
namespace {

struct Found {
  hal::DeviceInfo info;
  // Why it cannot run a program that requires unified shared memory; empty when it can.
  std::string why_no_unified_memory;
};

struct Survey {
  std::vector<Found> devices;
  std::vector<std::pair<std::string_view, std::string>> unavailable;
};

std::vector<backends::DeviceChoice> everything() {
  std::vector<backends::DeviceChoice> choices;
  for (const backends::Backend& backend : backends::all()) choices.push_back({backend, {}});
  return choices;
}

void survey(backends::DeviceChoice choice, Survey& result) {
  hal::Discovery usual = choice.backend.discover(choice.request);
  if (usual.devices.empty()) result.unavailable.emplace_back(choice.backend.name, usual.why_none);
  choice.request.unified_memory = true;
  hal::Discovery unified = choice.backend.discover(choice.request);
  for (size_t i = 0; i < usual.devices.size(); i++)
    result.devices.push_back(
        {usual.devices[i]->info(), i < unified.devices.size()
                                       ? unified.devices[i]->info().why_no_host_access
                                       : unified.why_none});
}

// The default comes first.
std::vector<std::string> memoryModes(const Found& device) {
  if (!device.why_no_unified_memory.empty()) return {"copy"};
  std::vector<std::string> modes = {"copy", "zero-copy", "unified-shared-memory", "self-maps"};
  if (device.info.is_apu && device.info.arch.xnack == abi::Xnack::On) std::swap(modes[0], modes[1]);
  return modes;
}

std::string asJson(const Survey& found) {
  Json devices = Json::array(), unavailable = Json::array();
  for (const Found& device : found.devices) {
    const hal::DeviceInfo& info = device.info;
    devices.push_back({{"backend", info.backend},
                       {"name", info.name},
                       {"uid", info.uid},
                       {"arch", info.arch.name()},
                       {"memory_bytes", info.memory_bytes},
                       {"memory_modes", memoryModes(device)},
                       {"apu", info.is_apu},
                       {"compute_units", info.compute_units},
                       {"lanes", info.arch.lanes()},
                       {"max_teams", info.max_teams},
                       {"max_threads_per_team", info.max_threads_per_team},
                       {"shared_bytes_per_team", info.shared_bytes_per_team}});
  }
  for (const auto& [backend, reason] : found.unavailable)
    unavailable.push_back({{"backend", backend}, {"reason", reason}});
  return jsonText({{"version", 1}, {"devices", devices}, {"unavailable", unavailable}});
}

std::string describe(const Found& device) {
  const hal::DeviceInfo& info = device.info;
  std::string text = fmt::format("{}: {} (--offload-arch={})\n", info.backend, printable(info.name),
                                 info.arch.name());
  text += fmt::format("  {} of memory, {} compute units\n", byteSize(info.memory_bytes),
                      info.compute_units);
  text += fmt::format("  up to {} teams of {} threads", info.max_teams, info.max_threads_per_team);
  if (info.arch.isGpu())
    text += fmt::format(", {} lanes, {} shared", info.arch.lanes(),
                        byteSize(info.shared_bytes_per_team));
  std::vector<std::string> modes = memoryModes(device);
  text += fmt::format("\n  memory modes: {} (default)", modes[0]);
  for (size_t i = 1; i < modes.size(); i++) text += ", " + modes[i];
  if (!device.why_no_unified_memory.empty())
    text += "; no others, since " + device.why_no_unified_memory;
  return text + '\n';
}

}  // namespace

int listDevices(bool json) {
  std::vector<backends::DeviceChoice> choices = backends::requestedDevices();
  Survey found;
  for (const backends::DeviceChoice& choice : choices.empty() ? everything() : choices) {
    try {
      survey(choice, found);
    } catch (const Error& broken) {
      if (!choices.empty()) throw;
      found.unavailable.emplace_back(choice.backend.name, broken.what());
    }
  }
  if (json) {
    fmt::print("{}", asJson(found));
    return 0;
  }
  for (const Found& device : found.devices) fmt::print("{}", describe(device));
  for (const auto& [backend, reason] : found.unavailable)
    fmt::print("{}: no device: {}\n", backend, reason);
  return 0;
}

}  // namespace ferry::tools
