#pragma once

#include <initializer_list>
#include <string>

namespace ferry::backends {

// A GPU vendor's shared library. It is never unloaded: its threads and exit handlers outlive us.
class VendorLibrary {
 public:
  // Opens the first of `names` that exists. One that exists and cannot be loaded is an error.
  explicit VendorLibrary(std::initializer_list<std::string> names);

  bool found() const { return handle_ != nullptr; }

  // Fails if the library lacks the symbol.
  template <typename Function>
  void bind(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(address(symbol));
  }

 private:
  void* address(const char* symbol) const;

  std::string name_;
  void* handle_ = nullptr;
};

}  // namespace ferry::backends
