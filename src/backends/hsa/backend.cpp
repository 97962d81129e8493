#include "backends/hsa/backend.h"

#include <unistd.h>

#include <cstdlib>

#include "backends/hsa/device.h"

namespace ferry::backends::hsa {
namespace {

constexpr char kLibrary[] = "libhsa-runtime64.so.1";
constexpr char kKernelDriver[] = "/dev/kfd";

// ROCm's own packages do not always tell the loader where they are.
std::string inRocm() {
  const char* root = std::getenv("ROCM_PATH");
  return std::string(root ? root : "/opt/rocm") + "/lib/" + kLibrary;
}

}  // namespace

hal::Discovery discover(const hal::DeviceRequest& request) {
  return discoverIn(VendorLibrary({kLibrary, inRocm()}), request);
}

hal::Discovery discoverIn(const VendorLibrary& library, const hal::DeviceRequest& request) {
  if (!library.found())
    return {.why_none = std::string("ROCm is not installed (") + kLibrary + ")"};
  Api api(library);
  hsa_status_t started = api.init();
  if (started != HSA_STATUS_SUCCESS && access(kKernelDriver, F_OK) != 0)
    return {.why_none = "the amdgpu kernel driver is not loaded (there is no /dev/kfd)"};
  if (started != HSA_STATUS_SUCCESS && access(kKernelDriver, R_OK | W_OK) != 0)
    return {.why_none = "this user may not open /dev/kfd; join the group 'render'"};
  api.check(started, "start (see whether rocminfo works)");
  auto system = std::make_shared<System>(api);
  system->findAgents();

  hal::Discovery found;
  for (const Agent& agent : system->agents())
    if (request.count == 0 || found.devices.size() < request.count)
      found.devices.push_back(std::make_unique<Device>(system, agent));
  if (found.devices.empty())
    found.why_none = "the HSA runtime sees no GPU (see ROCR_VISIBLE_DEVICES)";
  return found;
}

}  // namespace ferry::backends::hsa
