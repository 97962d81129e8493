#include "runtime/services/image_services.h"

#include <algorithm>

#include "abi/device_environment.h"

namespace ferry::runtime::services {

ImageServices::ImageServices(const LoadedImage& loaded, hal::Queue& queue) {
  std::optional<hal::Symbol> symbol = loaded.module.variable(abi::kDeviceEnvironmentSymbol);
  if (!symbol) return;
  abi::DeviceEnvironment environment{.device_num = loaded.device_num,
                                     .num_devices = loaded.num_devices,
                                     .requirements = loaded.requirements,
                                     .compute_units = loaded.device.info().compute_units};
  queue.copy(symbol->address, &environment, std::min(symbol->bytes, sizeof environment),
             hal::Direction::HostToDevice);
  queue.synchronize();
}

}  // namespace ferry::runtime::services
