#pragma once

#include "runtime/backends/cuda/context.h"
#include "runtime/backends/cuda/memory.h"
#include "runtime/backends/cuda/staging.h"
#include "runtime/hal/hal.h"

namespace ferry::backends::cuda {

class Device final : public hal::Device {
 public:
  Device(const Api& api, DeviceHandle handle);

  const hal::DeviceInfo& info() const override { return info_; }
  int fit(const abi::Arch& arch) const override;
  std::unique_ptr<hal::Module> load(const abi::Image& image) override;
  hal::Allocator& allocator() override { return allocator_; }
  std::unique_ptr<hal::Queue> createQueue() override;
  std::unique_ptr<hal::Event> createEvent() override;
  hal::NativeHandles nativeHandles() override;

 private:
  Context context_;
  hal::DeviceInfo info_;
  Allocator allocator_;
  Staging staging_;
};

}  // namespace ferry::backends::cuda
