#include "tools/profile/kernel_findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/hal/grid_shape.h"
#include "tools/profile/summary.h"

namespace ferry::tools {
namespace {

constexpr uint64_t kCacheLine = 128;
constexpr uint64_t kSmallestArray = 4096;
// Half of a GPU's threads are enough to hide its latencies, unless a clause is what holds it back.
constexpr double kEnoughOccupancy = 0.5;

bool spreadsOverThreads(abi::KernelMode mode) {
  return mode != abi::KernelMode::Generic && mode != abi::KernelMode::GenericMadeSpmd;
}

}  // namespace

void KernelFindings::consume(const profile::Process& process, const profile::Record& record) {
  if (const auto* launch = std::get_if<profile::Launch>(&record)) onLaunch(process, *launch);
  if (const auto* mapping = std::get_if<profile::ZeroCopy>(&record)) onZeroCopy(process, *mapping);
}

void KernelFindings::processEnds(const profile::Process& /*process*/) {
  verdicts_.clear();
  misaligned_.clear();
}

void KernelFindings::onZeroCopy(const profile::Process& process, const profile::ZeroCopy& mapping) {
  if (mapping.host % kCacheLine == 0 || mapping.bytes < kSmallestArray) return;
  const profile::Site& site = process.sites[mapping.site];
  Finding& finding = findings_.at("misaligned", site.file, site.line, site.variable);
  finding.problem = fmt::format("kernels use it in place, and it is aligned to only {} bytes",
                                mapping.host & -mapping.host);
  finding.advice =
      "align it to 256 bytes: `aligned_alloc(256, bytes)`, `alignas(256)` or an OpenMP allocator "
      "with the `alignment` trait";
  finding.estimated = true;
  finding.count++;
  finding.bytes = std::max(finding.bytes, mapping.bytes);
  misaligned_[mapping.host] = {mapping.bytes, &finding};
}

void KernelFindings::onLaunch(const profile::Process& process, const profile::Launch& launch) {
  Verdict& verdict = verdicts_[launch.kernel];
  if (std::tuple shape(launch.device, launch.teams, launch.threads, launch.trip_count);
      shape != verdict.shape) {
    verdict = {shape};
    judge(process, launch, verdict);
  }
  if (verdict.finding) verdict.finding->add(0, launch.duration * verdict.idle);

  // Misalignment can halve bandwidth; each variable answers for an equal share of the kernel.
  for (uint64_t host : launch.reaches) {
    auto after = misaligned_.upper_bound(host);
    if (after == misaligned_.begin()) continue;
    const auto& [begin, array] = *std::prev(after);
    if (host - begin < array.bytes)
      array.finding->wasted_time += launch.duration / 2 / launch.reaches.size();
  }
}

void KernelFindings::judge(const profile::Process& process, const profile::Launch& launch,
                           Verdict& verdict) {
  const profile::Kernel& kernel = process.kernels[launch.kernel];
  const profile::Device& device = process.devices.at(launch.device);
  abi::Arch arch = abi::parseArch(device.arch);
  auto report = [&](std::string_view kind, double used, std::string problem, std::string advice) {
    verdict.finding = &findings_.at(kind, kernel.file, kernel.line, "");
    verdict.finding->problem = std::move(problem);
    verdict.finding->advice = std::move(advice);
    verdict.finding->estimated = true;
    verdict.idle = 1 - used;
  };

  // A GPU's compute unit has four schedulers, and each needs a warp.
  uint64_t per_unit = arch.isGpu() && spreadsOverThreads(kernel.mode) ? 4 * arch.lanes() : 1;
  uint64_t wanted = device.compute_units * per_unit;
  if (launch.trip_count != 0 && launch.trip_count < wanted)
    return report(
        "too-few-iterations", static_cast<double>(launch.trip_count) / wanted,
        fmt::format("{} iterations cannot fill a device that takes {} at once", launch.trip_count,
                    wanted),
        process.details[launch.kernel].has_inner_loop
            ? "add `collapse` to take in its inner loop, if those iterations are independent"
            : "merge this loop with others, or run several side by side with `nowait`");

  std::optional<double> achieved = achievedOccupancy(process, launch);
  bool serial = launch.teams == 1 && launch.trip_count == 0 && !spreadsOverThreads(kernel.mode);
  if (!achieved || serial) return;
  std::string problem = fmt::format("{} teams of {} threads fill {:.2g}% of the device",
                                    launch.teams, launch.threads, *achieved * 100);
  abi::KernelInfo info{.registers = kernel.registers, .shared_bytes = kernel.shared_bytes};
  uint64_t covered =
      uint64_t{launch.teams} * (spreadsOverThreads(kernel.mode) ? launch.threads : 1);
  if (hal::occupancy(arch, info, launch.threads) < kEnoughOccupancy * 0.75 &&
      hal::occupancy(arch, {}, launch.threads) > kEnoughOccupancy)
    return report("low-occupancy", *achieved / kEnoughOccupancy, problem,
                  fmt::format("a thread takes {} registers and a team {} bytes of shared memory: "
                              "split the kernel, or make its private arrays smaller",
                              kernel.registers, kernel.shared_bytes));
  if (kernel.mode == abi::KernelMode::Bare) return;  // its shape is part of its meaning
  if (launch.threads <= arch.lanes() && *achieved <= kEnoughOccupancy)
    return report("low-occupancy", *achieved, problem,
                  "remove `thread_limit` and `num_threads`, or raise them to 256");
  if (*achieved < kEnoughOccupancy * 0.75 && (covered < launch.trip_count || launch.teams == 1))
    report("low-occupancy", *achieved / kEnoughOccupancy, problem,
           fmt::format("use `{}`, with no `num_teams`",
                       directiveFor(kernel.file, "target teams loop")));
}

}  // namespace ferry::tools
