#include "runtime/backends/sim/backend.h"

#include "runtime/backends/sim/device.h"

namespace ferry::backends::sim {

hal::Discovery discover(const hal::DeviceRequest& request) {
  const Model& model = findModel(request.model);
  Settings settings = readSettings();
  hal::Discovery found;
  for (unsigned index = 0; index < std::max(request.count, 1U); index++)
    found.devices.push_back(createDevice(model, settings, request.unified_memory, index));
  return found;
}

}  // namespace ferry::backends::sim
