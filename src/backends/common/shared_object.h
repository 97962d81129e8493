#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hal/hal.h"

namespace ferry::backends {

// An x86 image loaded from memory. Each instance has global variables of its own.
class SharedObject {
 public:
  explicit SharedObject(std::string_view bytes);
  ~SharedObject();
  SharedObject(const SharedObject&) = delete;
  SharedObject& operator=(const SharedObject&) = delete;

  // Only what the image itself defines, not its dependencies.
  std::optional<hal::Symbol> symbol(const std::string& name) const;

 private:
  int descriptor_;
  void* handle_ = nullptr;
};

}  // namespace ferry::backends
