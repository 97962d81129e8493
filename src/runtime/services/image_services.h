// What device code asks of the host: one object for each image on each device.
#pragma once

#include <span>

#include "abi/offload.h"
#include "hal/hal.h"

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
  // When the image has loaded, before any of its kernels runs.
  ImageServices(const LoadedImage& loaded, hal::Queue& queue);

  // After a queue that ran one of the image's kernels has been synchronised. This is on the path of
  // every region, and several threads may be here at once.
  void kernelCompleted(hal::Queue& /*queue*/) {}

  // Once, when the library is closed or the program ends.
  void finalize(hal::Queue& /*queue*/) {}
};

}  // namespace ferry::runtime::services
