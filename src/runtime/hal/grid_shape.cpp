#include "runtime/hal/grid_shape.h"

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
  if (processor == "sm_70" || processor == "sm_72") return {64, 32, 96 << 10};
  if (processor == "sm_75") return {32, 16, 64 << 10};
  if (processor == "sm_80") return {64, 32, 164 << 10};
  if (processor.starts_with("sm_8") || processor.starts_with("sm_12")) return {48, 16, 100 << 10};
  if (processor.starts_with("sm_101") || processor.starts_with("sm_110"))
    return {48, 24, 228 << 10};
  return {64, 32, 228 << 10};
}

// Both vendors split a unit in four, with 512 registers a lane in each, handed out in eights. A
// Radeon's has two halves, with at least 1,024 in each, handed out in sixteens.
uint32_t warpsByRegisters(const abi::Arch& arch, uint32_t registers) {
  if (arch.isRadeon()) return 2 * (1024 / (16 * std::max<uint64_t>(divideUp(registers, 16), 1)));
  return 4 * (512 / (8 * std::max<uint64_t>(divideUp(registers, 8), 1)));
}

uint32_t blockThreads(const DeviceInfo& device, const abi::KernelInfo& kernel,
                      const LaunchRequest& request) {
  bool ours_to_choose = request.threads == 0 || kernel.threads_are_teams;
  uint32_t threads = ours_to_choose ? defaultThreads(device.arch, kernel) : request.threads;
  if (kernel.max_threads != 0) threads = std::min(threads, kernel.max_threads);
  // The main thread of a generic kernel has a warp to itself.
  if (kernel.mode == abi::KernelMode::Generic)
    threads = std::min(threads, device.max_threads_per_team) + device.arch.lanes();
  return std::min(threads, device.max_threads_per_team);
}

// A reduction gets the teams that are resident at once, since each pays for it once. Other loops
// get a thread for each iteration, which lets the hardware balance the load, until the teams are so
// many that it is balanced anyway.
uint64_t chooseTeams(const DeviceInfo& device, const abi::KernelInfo& kernel,
                     const LaunchRequest& request, uint32_t threads) {
  constexpr uint64_t kMostRounds = 64;
  uint64_t resident =
      device.compute_units * std::max(residentTeams(device.arch, kernel, threads), 1U);
  if (request.trip_count == 0) return resident;
  bool team_per_iteration =
      kernel.mode == abi::KernelMode::Generic || kernel.mode == abi::KernelMode::GenericMadeSpmd;
  bool reduces = kernel.mode == abi::KernelMode::CrossTeamReduction || kernel.scratch_bytes != 0 ||
                 kernel.sum_bytes != 0;
  uint64_t rounds = reduces || kernel.mode == abi::KernelMode::Generic ? 1 : kMostRounds;
  return std::min(resident * rounds,
                  divideUp(request.trip_count, team_per_iteration ? 1 : threads));
}

}  // namespace

uint32_t residentTeams(const abi::Arch& arch, const abi::KernelInfo& kernel, uint32_t threads) {
  UnitLimits unit = unitLimits(arch);
  uint64_t warps = std::min(unit.warps, warpsByRegisters(arch, kernel.registers));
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

// The limit is well below the largest grid: for a loop with no iterations Clang may pass a count
// that has wrapped around, and the variant's grid stays small.
bool needsStridedVariant(const LaunchRequest& request) {
  constexpr uint64_t kMostThreads = 1 << 28;
  return request.teams != 0 || request.trip_count == 0 || request.trip_count > kMostThreads;
}

// A shorter loop is over before the bandwidth matters.
bool suitsWideVariant(const abi::KernelInfo& kernel, const LaunchRequest& request) {
  return request.trip_count > 1 << 21 &&
         (request.threads == 0 || request.threads >= kernel.max_threads);
}

LaunchShape gridShape(const DeviceInfo& device, const abi::KernelInfo& kernel,
                      const LaunchRequest& request) {
  // It gets what it asks for, or the launch is refused.
  if (kernel.mode == abi::KernelMode::Bare)
    return {request.teams, request.threads, 0, request.dynamic_shared_bytes};
  uint32_t threads = blockThreads(device, kernel, request);
  uint64_t teams = 0;
  if (kernel.mode == abi::KernelMode::NoLoop) {
    // Its trip count fits an int, and Clang passes a negative one as it is. Every device holds a
    // grid of that many threads.
    teams = request.trip_count > INT32_MAX
                ? 1
                : divideUp(request.trip_count, uint64_t{threads} * kernel.iterations_per_thread);
  } else {
    teams = request.teams != 0 ? request.teams : chooseTeams(device, kernel, request, threads);
    if (kernel.max_teams != 0) teams = std::min<uint64_t>(teams, kernel.max_teams);
    // Kernels count their threads in an int.
    teams = std::min<uint64_t>({teams, device.max_teams, INT32_MAX / threads});
  }
  return {static_cast<uint32_t>(std::max<uint64_t>(teams, 1)), threads, request.trip_count,
          request.dynamic_shared_bytes};
}

}  // namespace ferry::hal
