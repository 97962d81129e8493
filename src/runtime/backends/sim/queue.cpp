// Each operation is done when its call returns.
#include "runtime/backends/sim/queue.h"

#include <cstring>

#include "runtime/backends/common/synchronous.h"
#include "runtime/backends/sim/launch.h"
#include "runtime/backends/sim/module.h"

namespace ferry::backends::sim {
namespace {

class Queue final : public SynchronousQueue {
 public:
  explicit Queue(Gpu& gpu) : gpu_(gpu) {}

  void copy(void* to, const void* from, size_t bytes, hal::Direction /*direction*/) override {
    std::memmove(to, from, bytes);
  }

  void fill(void* device, uint8_t value, size_t bytes) override {
    std::memset(device, value, bytes);
  }

  void launch(hal::Kernel& kernel, const hal::LaunchShape& shape,
              std::span<const uint64_t> arguments) override {
    runGrid({gpu_, kernel.info(), static_cast<Kernel&>(kernel).code(), shape, arguments});
  }

 private:
  Gpu& gpu_;
};

}  // namespace

std::unique_ptr<hal::Queue> createQueue(Gpu& gpu) { return std::make_unique<Queue>(gpu); }

}  // namespace ferry::backends::sim
