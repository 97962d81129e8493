#include "runtime/backends/common/gpu_kernel.h"

#include <algorithm>
#include <utility>

#include "runtime/hal/grid_shape.h"
#include "support/error.h"
#include "support/text.h"

namespace ferry::backends {

std::optional<uint32_t> requestedStackBytes(uint32_t limit) {
  std::optional<int64_t> bytes = integerSetting("LIBOMPTARGET_STACK_SIZE");
  if (bytes && (*bytes < 0 || *bytes > limit))
    fail("LIBOMPTARGET_STACK_SIZE is {}, but a thread of this GPU can have 0 to {} bytes", *bytes,
         limit);
  return bytes;
}

GpuKernel::GpuKernel(abi::KernelInfo info, hal::DeviceInfo device, uint32_t max_threads,
                     LaunchLogs& logs)
    : info_(std::move(info)), limits_(std::move(device)), logs_(logs) {
  limits_.max_threads_per_team = std::min(limits_.max_threads_per_team, max_threads);
}

hal::LaunchShape GpuKernel::shape(const hal::LaunchRequest& request) const {
  return hal::gridShape(limits_, info_, request);
}

void GpuKernel::refuse(const hal::LaunchShape& shape, size_t arguments) const {
  if (arguments != info_.parameters)
    internalError(fmt::format("kernel {} takes {} arguments and was given {}", info_.name,
                              info_.parameters, arguments));
  failAt({info_.file, info_.line},
         "kernel {} asks for {} teams of {} threads with {} bytes of shared memory, but {} allows "
         "it {} teams, {} threads and {} bytes; ask for less",
         info_.name, shape.teams, shape.threads, info_.shared_bytes + shape.dynamic_shared_bytes,
         limits_.name, limits_.max_teams, limits_.max_threads_per_team,
         limits_.shared_bytes_per_team);
}

}  // namespace ferry::backends
