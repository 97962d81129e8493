#pragma once

#include <string_view>

#include "runtime/hal/hal.h"
#include "support/error.h"
#include "support/text.h"

namespace ferry::runtime::services {

// An allocation straight from a device, for as long as this object lives.
class DeviceBlock {
 public:
  DeviceBlock(hal::Allocator& allocator, size_t bytes, hal::MemoryKind kind,
              std::string_view purpose)
      : allocator_(allocator),
        address_(allocator.allocate(bytes, kind)),
        bytes_(bytes),
        kind_(kind) {
    if (!address_)
      fail("out of device memory: cannot allocate {} for {}", byteSize(bytes), purpose);
  }
  ~DeviceBlock() { allocator_.release(address_, bytes_, kind_); }
  DeviceBlock(const DeviceBlock&) = delete;
  DeviceBlock& operator=(const DeviceBlock&) = delete;

  template <typename T>
  T* as() const {
    return static_cast<T*>(address_);
  }
  size_t bytes() const { return bytes_; }

 private:
  hal::Allocator& allocator_;
  void* address_;
  size_t bytes_;
  hal::MemoryKind kind_;
};

}  // namespace ferry::runtime::services
