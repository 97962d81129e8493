#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/hal/hal.h"

namespace ferry::backends {

// An image of host code, loaded from memory. Each instance has global variables of its own.
class SharedObject {
 public:
  explicit SharedObject(std::string_view bytes);
  ~SharedObject();
  SharedObject(const SharedObject&) = delete;
  SharedObject& operator=(const SharedObject&) = delete;

  // Only what the image itself defines, not its dependencies.
  std::optional<hal::Symbol> symbol(const std::string& name) const;
  // Null if there is none. Much quicker than symbol() in an image that has many.
  void* function(const std::string& name) const;

 private:
  int descriptor_;
  std::string path_;
  void* handle_ = nullptr;
};

}  // namespace ferry::backends
