// What device code asks of the host: one object for each image on each device.
// abi/device_services.h has the device's side.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "abi/offload.h"
#include "runtime/core/services/device_block.h"
#include "runtime/core/services/failure_watch.h"
#include "runtime/core/services/message_reader.h"
#include "runtime/hal/hal.h"

namespace ferry::runtime::services {

// Everything that it refers to outlives the ImageServices.
struct LoadedImage {
  hal::Device& device;
  const abi::Image& image;
  hal::Module& module;
  std::span<const abi::OffloadEntry> entries;
  int device_num;
  int num_devices;
  uint32_t requirements;
};

// Each queue passed in belongs to the calling thread. An error is thrown as a ferry::Error.
class ImageServices {
 public:
  // When the image has loaded, before any of its kernels runs. Starts the services that it uses,
  // and then the constructors of its variables.
  ImageServices(const LoadedImage& loaded, hal::Queue& queue);

  // A kernel that has filled its ring waits for the reader, which a forked child has yet to start.
  void beforeKernel() {
    if (messages_) [[unlikely]]
      MessageReader::keepPolling();
  }
  // After a queue that ran one of the image's kernels has been synchronised. This is on the path of
  // every region, and several threads may be here at once.
  void kernelCompleted(hal::Queue& /*queue*/) {
    if (messages_) [[unlikely]]
      messages_->read();
  }

  // Once, when the library is closed or the program ends.
  void finalize(hal::Queue& queue);

 private:
  void startGpuServices(hal::Queue& queue);
  void provideIndirectFunctions(const hal::Symbol& table, hal::Queue& queue);
  void runIfPresent(const char* kernel_name, hal::Queue& queue);

  LoadedImage loaded_;
  std::optional<MessageReader> messages_;
  std::optional<FailureWatch> failures_;
  std::shared_ptr<DeviceBlock> heap_;
  std::optional<DeviceBlock> indirect_functions_;
};

}  // namespace ferry::runtime::services
