#include "runtime/core/interop/object.h"

#include <algorithm>

#include "runtime/core/controls.h"
#include "runtime/core/runtime.h"

namespace ferry::runtime::interop {
namespace {

constexpr intptr_t kCuda = 1, kHip = 5, kHsa = 7;
constexpr intptr_t kUnknownVendor = 0, kAmd = 1, kNvidia = 11;

int hsaDevicesBelow(int number) {
  return static_cast<int>(
      std::ranges::count_if(Runtime::get().devices().first(number),
                            [](const auto& device) { return device->info().backend == "hsa"; }));
}

}  // namespace

struct Object::Foreign {
  intptr_t id;
  const char* name;
  intptr_t vendor;
  const char* vendor_name;
  const char* device_type;
  const char* context_type;
  const char* stream_type;
};

// CUDA's runtime and driver APIs have the same streams and device numbers, so one entry does both.
const Object::Foreign* Object::foreignRuntimeOf(const Device& device) {
  static constexpr Foreign cuda{kCuda, "cuda",      kNvidia,       "nvidia",
                                "int", "CUcontext", "cudaStream_t"};
  static constexpr Foreign hip{kHip, "hip", kAmd, "amd", "hipDevice_t", nullptr, "hipStream_t"};
  static constexpr Foreign hsa{kHsa, "hsa", kAmd, "amd", "hsa_agent_t*", nullptr, "hsa_queue_t*"};
  if (device.info().backend == "cuda") return &cuda;
  if (device.info().backend == "hsa") return programUsesHip() ? &hip : &hsa;
  return nullptr;
}

Object::Object(Device& device)
    : device_(device), foreign_(foreignRuntimeOf(device)), handles_(device.hal().nativeHandles()) {
  if (foreign_ && foreign_->id == kHip) handles_.device = hsaDevicesBelow(device.number());
}

Value Object::property(Property which) {
  if (!typeName(which)) return NoValue{};
  switch (which) {
    case Property::RuntimeId: return foreign_->id;
    case Property::RuntimeName: return foreign_->name;
    case Property::Vendor: return foreign_ ? foreign_->vendor : kUnknownVendor;
    case Property::VendorName: return foreign_ ? foreign_->vendor_name : "unknown";
    case Property::DeviceNumber: return intptr_t{device_.number()};
    case Property::Device:
      return foreign_->id == kHsa ? Value(static_cast<void*>(&handles_.device)) : handles_.device;
    case Property::DeviceContext: return handles_.context;
    case Property::TargetSync: return stream();
    case Property::Platform: break;
  }
  return NoValue{};
}

const char* Object::typeName(Property which) const {
  switch (which) {
    case Property::RuntimeId: return foreign_ ? "omp_interop_fr_t" : nullptr;
    case Property::RuntimeName: return foreign_ ? "const char*" : nullptr;
    case Property::Vendor:
    case Property::DeviceNumber: return "int";
    case Property::VendorName: return "const char*";
    case Property::Device: return foreign_ ? foreign_->device_type : nullptr;
    case Property::DeviceContext: return foreign_ ? foreign_->context_type : nullptr;
    case Property::TargetSync: return foreign_ ? foreign_->stream_type : nullptr;
    case Property::Platform: break;
  }
  return nullptr;
}

void* Object::stream() {
  std::scoped_lock lock(mutex_);
  if (!stream_ && foreign_->id == kHip)
    stream_ = createHipStream(static_cast<int>(handles_.device),
                              hsaDevicesBelow(Runtime::get().deviceCount()));
  if (!stream_) stream_ = createQueueStream(device_);
  return stream_->handle();
}

void Object::synchronize() {
  std::scoped_lock lock(mutex_);
  if (stream_) stream_->synchronize();
}

std::unique_ptr<Object> createObject(int64_t device) {
  Device* chosen = deviceForDirective(device);
  return chosen ? std::make_unique<Object>(*chosen) : nullptr;
}

}  // namespace ferry::runtime::interop
