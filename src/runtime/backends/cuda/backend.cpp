#include "runtime/backends/cuda/backend.h"

#include <algorithm>

#include "runtime/backends/cuda/device.h"

namespace ferry::backends::cuda {

hal::Discovery discover(const hal::DeviceRequest& request) {
  return discoverIn(VendorLibrary({"libcuda.so.1"}), request);
}

hal::Discovery discoverIn(const VendorLibrary& library, const hal::DeviceRequest& request) {
  if (!library.found()) return {.why_none = "no NVIDIA driver is installed (libcuda.so.1)"};
  Api api(library);
  Result started = api.init(0);
  if (started == Result::StubLibrary)
    return {.why_none = "libcuda.so.1 is the CUDA toolkit's stub, not a driver"};
  int count = 0;
  if (started != Result::NoDevice) {
    api.check(started, "start (see whether nvidia-smi works)");
    api.check(api.deviceGetCount(&count), "count the GPUs");
  }
  if (count == 0) return {.why_none = "the NVIDIA driver sees no GPU (see CUDA_VISIBLE_DEVICES)"};
  if (request.count != 0) count = std::min<int64_t>(count, request.count);

  hal::Discovery found;
  for (int ordinal = 0; ordinal < count; ordinal++) {
    DeviceHandle handle = 0;
    api.check(api.deviceGet(&handle, ordinal), "open a GPU");
    found.devices.push_back(std::make_unique<Device>(api, handle));
  }
  return found;
}

}  // namespace ferry::backends::cuda
