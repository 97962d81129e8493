#pragma once

#include <memory>

#include "runtime/backends/hsa/memory.h"
#include "runtime/backends/hsa/packet_queue.h"
#include "runtime/backends/hsa/system.h"
#include "runtime/hal/hal.h"

namespace ferry::backends::hsa {

class Device final : public hal::Device {
 public:
  // `agent` is one of the system's.
  Device(std::shared_ptr<System> system, const Agent& agent);

  const hal::DeviceInfo& info() const override { return info_; }
  int fit(const abi::Arch& arch) const override;
  std::unique_ptr<hal::Module> load(const abi::Image& image) override;
  hal::Allocator& allocator() override { return allocator_; }
  std::unique_ptr<hal::Queue> createQueue() override;
  std::unique_ptr<hal::Event> createEvent() override;
  hal::NativeHandles nativeHandles() override;
  void abandonWork() override;

 private:
  std::shared_ptr<System> system_;
  const Agent& agent_;
  hal::DeviceInfo info_;
  Allocator allocator_;
  PacketQueues packet_queues_;
};

}  // namespace ferry::backends::hsa
