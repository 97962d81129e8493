// The stream that `omp interop` hands to the program.
#pragma once

#include <memory>

#include "runtime/core/devices/device.h"

namespace ferry::runtime::interop {

// Used by one thread at a time.
class ForeignStream {
 public:
  virtual ~ForeignStream() = default;
  virtual void* handle() = 0;
  virtual void synchronize() = 0;
};

// One of the back end's own queues.
std::unique_ptr<ForeignStream> createQueueStream(Device& device);

// Whether the program has loaded HIP. Its libraries then need a hipStream_t, not an HSA queue.
bool programUsesHip();
std::unique_ptr<ForeignStream> createHipStream(int ordinal, int gpu_count);

}  // namespace ferry::runtime::interop
