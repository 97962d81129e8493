// What the two hardware back ends share about kernels.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/backends/common/launch_log.h"
#include "runtime/hal/hal.h"

namespace ferry::backends {

inline constexpr std::string_view kBadAddressAdvice =
    "check its map clauses and array bounds, or build with -fsanitize=offload "
    "--offload-arch=sim to find the access";
inline constexpr std::string_view kTrapAdvice =
    "an assertion failed, a STOP ran or the stack overflowed (see LIBOMPTARGET_STACK_SIZE); "
    "--offload-arch=sim names the line";

// A thread's stack where the compiler cannot bound it. The driver reserves this much for every
// thread that the GPU can hold, which comes to gigabytes.
inline constexpr uint32_t kDefaultDynamicStackBytes = 8 << 10;

// LIBOMPTARGET_STACK_SIZE, which must not exceed `limit`.
std::optional<uint32_t> requestedStackBytes(uint32_t limit);

// A kernel with the resource figures that its driver reports, which after a just-in-time
// compilation are not the image's.
class GpuKernel : public hal::Kernel {
 public:
  GpuKernel(abi::KernelInfo info, hal::DeviceInfo device, uint32_t max_threads, LaunchLogs& logs);
  ~GpuKernel() override { logs_.forget(info_); }
  GpuKernel(const GpuKernel&) = delete;
  GpuKernel& operator=(const GpuKernel&) = delete;

  const abi::KernelInfo& info() const final { return info_; }
  hal::LaunchShape shape(const hal::LaunchRequest& request) const final;

  // Refuses what the driver would reject with a bare code, or the hardware with a fault.
  void checkLaunch(const hal::LaunchShape& shape, std::span<const uint64_t> arguments) const {
    if (arguments.size() != info_.parameters || shape.threads > limits_.max_threads_per_team ||
        (shape.teams > limits_.max_teams && info_.mode != abi::KernelMode::NoLoop) ||
        info_.shared_bytes + shape.dynamic_shared_bytes > limits_.shared_bytes_per_team)
      refuse(shape, arguments.size());
  }

 private:
  [[noreturn]] void refuse(const hal::LaunchShape& shape, size_t arguments) const;

  abi::KernelInfo info_;
  hal::DeviceInfo limits_;  // the device's, lowered to what this kernel's registers allow
  LaunchLogs& logs_;
};

}  // namespace ferry::backends
