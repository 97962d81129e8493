#include "runtime/backends/hsa/backend.h"

#include <unistd.h>

#include <cstdlib>

#include <dlfcn.h>
#include <algorithm>
#include "runtime/backends/hsa/device.h"
#include "support/error.h"
#include "support/text.h"

namespace ferry::backends::hsa {
namespace {

constexpr char kLibrary[] = "libhsa-runtime64.so.1";
constexpr char kKernelDriver[] = "/dev/kfd";

// The program is linked with one, as through HIP, or the user has chosen one.
bool loaderKnowsBest() {
  if (dlopen(kLibrary, RTLD_LAZY | RTLD_NOLOAD)) return true;
  const char* folders = std::getenv("LD_LIBRARY_PATH");
  return std::ranges::any_of(split(folders ? folders : "", ':'), [](const std::string& folder) {
    return access((folder + "/" + kLibrary).c_str(), F_OK) == 0;
  });
}

// A ROCm release comes before the system's own copy, which may be too old for the GPU.
VendorLibrary openLibrary() {
  if (loaderKnowsBest()) return VendorLibrary({kLibrary});
  const char* root = std::getenv("ROCM_PATH");
  return VendorLibrary(
      {std::string(root && *root ? root : "/opt/rocm") + "/lib/" + kLibrary, kLibrary});
}

}  // namespace

void preload() {
  try {
    openLibrary();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): discover() says it, if it is called
  }
}

hal::Discovery discover(const hal::DeviceRequest& request) {
  return discoverIn(openLibrary(), request);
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
