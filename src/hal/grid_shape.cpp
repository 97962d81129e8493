#include "hal/grid_shape.h"

#include <algorithm>

namespace ferry::hal {
namespace {

struct UnitLimits {
  uint32_t warps;
  uint32_t teams;
  uint64_t shared_bytes;
};

uint64_t divideUp(uint64_t value, uint64_t by) { return value / by + (value % by != 0); }

UnitLimits unitLimits(const abi::Arch& arch) {
  const std::string& processor = arch.processor;
  if (arch.isa == abi::Isa::Amdgcn) return {32, 32, (processor == "gfx950" ? 160U : 64U) << 10};
  if (processor == "sm_70") return {64, 32, 96 << 10};
  if (processor == "sm_75") return {32, 16, 64 << 10};
  if (processor == "sm_80") return {64, 32, 164 << 10};
  if (processor.starts_with("sm_8") || processor == "sm_120") return {48, 16, 100 << 10};
  return {64, 32, 228 << 10};
}

// Both vendors split a unit in four, with 512 registers a lane in each, handed out in eights.
uint32_t warpsByRegisters(uint32_t registers) {
  return 4 * (512 / (8 * std::max<uint64_t>(divideUp(registers, 8), 1)));
}

}  // namespace

uint32_t residentTeams(const abi::Arch& arch, const abi::KernelInfo& kernel, uint32_t threads) {
  UnitLimits unit = unitLimits(arch);
  uint64_t warps = std::min(unit.warps, warpsByRegisters(kernel.registers));
  uint64_t teams = std::min<uint64_t>(unit.teams, warps / divideUp(threads, arch.lanes()));
  if (kernel.shared_bytes > 0) teams = std::min(teams, unit.shared_bytes / kernel.shared_bytes);
  return teams;
}

double occupancy(const abi::Arch& arch, const abi::KernelInfo& kernel, uint32_t threads) {
  uint64_t warps = residentTeams(arch, kernel, threads) * divideUp(threads, arch.lanes());
  return static_cast<double>(warps) / unitLimits(arch).warps;
}

uint32_t defaultThreads(const abi::Arch& /*arch*/, const abi::KernelInfo& kernel) {
  constexpr uint32_t kUsual = 256;
  return kernel.max_threads != 0 ? std::min(kernel.max_threads, kUsual) : kUsual;
}

LaunchShape gridShape(const DeviceInfo& device, const abi::KernelInfo& kernel,
                      const LaunchRequest& request) {
  uint32_t threads = request.threads != 0 ? request.threads : defaultThreads(device.arch, kernel);
  threads = std::min(threads, device.max_threads_per_team);
  if (kernel.max_threads != 0) threads = std::min(threads, kernel.max_threads);

  uint64_t teams = request.teams;
  if (teams == 0) {
    teams = device.compute_units * std::max(residentTeams(device.arch, kernel, threads), 1U);
    bool team_per_iteration =
        kernel.mode == abi::KernelMode::Generic || kernel.mode == abi::KernelMode::GenericMadeSpmd;
    uint64_t needed = divideUp(request.trip_count, team_per_iteration ? 1 : threads);
    if (kernel.mode == abi::KernelMode::NoLoop) teams = std::max<uint64_t>(needed, 1);
    if (needed > 0) teams = std::min(teams, needed);
  }
  if (kernel.max_teams != 0) teams = std::min<uint64_t>(teams, kernel.max_teams);
  teams = std::min<uint64_t>(teams, device.max_teams);
  return {static_cast<uint32_t>(teams), threads, request.trip_count, request.dynamic_shared_bytes};
}

}  // namespace ferry::hal
