#include "runtime/backends/sim/model.h"

#include <string>
#include <vector>

#include "support/error.h"
#include "support/text.h"

namespace ferry::backends::sim {
namespace {

constexpr uint64_t kKiB = 1 << 10;
constexpr uint64_t kGiB = 1 << 30;

// An AQL packet counts a grid's threads in 32 bits.
constexpr uint32_t kAmdMaxTeams = UINT32_MAX / kMaxThreads;
// A wave's scratch memory is sized by a 13-bit count of KiB.
constexpr uint64_t kAmdStackBytes = 8191 * kKiB / 64;

constexpr Model kModels[] = {
    {"h100", "NVIDIA H100", abi::Isa::Nvptx, "sm_90", false, 80 * kGiB, 132, INT32_MAX, 227 * kKiB,
     48 * kKiB, 512 * kKiB},
    {"mi300x", "AMD Instinct MI300X", abi::Isa::Amdgcn, "gfx942", false, 192 * kGiB, 304,
     kAmdMaxTeams, 64 * kKiB, 64 * kKiB, kAmdStackBytes},
    {"mi300a", "AMD Instinct MI300A", abi::Isa::Amdgcn, "gfx942", true, 128 * kGiB, 228,
     kAmdMaxTeams, 64 * kKiB, 64 * kKiB, kAmdStackBytes},
    {"radeon", "AMD Radeon RX 7900 XTX", abi::Isa::Amdgcn, "gfx1100", false, 24 * kGiB, 96,
     kAmdMaxTeams, 64 * kKiB, 64 * kKiB, kAmdStackBytes},
};

}  // namespace

const Model& findModel(std::string_view name) {
  if (name.empty()) return kModels[0];
  std::vector<std::string> names;
  for (const Model& model : kModels) {
    if (model.name == name) return model;
    names.emplace_back(model.name);
  }
  fail(
      "unknown simulator model '{}'; did you mean '{}'? The models are h100, mi300x, mi300a and "
      "radeon",
      name, nearest(name, names));
}

Settings readSettings() {
  Settings settings{.seed = integerSetting("FERRY_SIM_SEED"),
                    .xnack = booleanSetting("HSA_XNACK").value_or(false),
                    .apu_maps = booleanSetting("OMPX_APU_MAPS").value_or(false)};
  if (std::optional<int64_t> seconds = integerSetting("FERRY_SIM_TIMEOUT")) {
    constexpr int64_t kForEver = INT32_MAX;
    if (*seconds < 0) fail("FERRY_SIM_TIMEOUT is {}; give seconds, or 0 for no limit", *seconds);
    settings.patience =
        std::chrono::seconds(*seconds == 0 ? kForEver : std::min(*seconds, kForEver));
  }
  return settings;
}

}  // namespace ferry::backends::sim
