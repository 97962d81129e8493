#include "runtime/backends/common/processor.h"
#include "runtime/backends/common/synchronous.h"
#include "runtime/backends/cpu/allocator.h"
#include "runtime/backends/cpu/backend.h"
#include "runtime/backends/cpu/machine.h"
#include "runtime/backends/cpu/module.h"
#include "runtime/backends/cpu/queue.h"
#include "support/error.h"

namespace ferry::backends::cpu {
namespace {

hal::DeviceInfo describe(unsigned index) {
  return {.backend = "cpu",
          .name = processorName(),
          .uid = fmt::format("cpu-{}", index),
          .memory_bytes = machine().memory_bytes,
          .compute_units = machine().cores,
          .max_teams = INT32_MAX,
          .max_threads_per_team = machine().max_threads,
          .synchronous = true};
}

class Device final : public hal::Device {
 public:
  explicit Device(unsigned index) : info_(describe(index)) {}

  const hal::DeviceInfo& info() const override { return info_; }
  int fit(const abi::Arch& arch) const override { return arch.isGpu() ? 0 : 1; }
  std::unique_ptr<hal::Module> load(const abi::Image& image) override { return loadModule(image); }
  hal::Allocator& allocator() override { return allocator_; }
  std::unique_ptr<hal::Queue> createQueue() override { return makeQueue(); }
  std::unique_ptr<hal::Event> createEvent() override {
    return std::make_unique<SynchronousEvent>();
  }

 private:
  hal::DeviceInfo info_;
  Allocator allocator_;
};

}  // namespace

hal::Discovery discover(const hal::DeviceRequest& request) {
  if (!request.model.empty())
    fail("the cpu device has no model '{}'; in FERRY_DEVICES write cpu, or cpu:N for N devices",
         request.model);
  hal::Discovery found;
  for (unsigned index = 0; index < std::max(request.count, 1U); index++)
    found.devices.push_back(std::make_unique<Device>(index));
  return found;
}

}  // namespace ferry::backends::cpu
