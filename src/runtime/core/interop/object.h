// What an omp_interop_t points to. The numbers are those of the OpenMP specification and of its
// "Additional Definitions".
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <variant>

#include "runtime/core/interop/foreign_stream.h"

namespace ferry::runtime::interop {

enum class Property : int {
  RuntimeId = -1,
  RuntimeName = -2,
  Vendor = -3,
  VendorName = -4,
  DeviceNumber = -5,
  Platform = -6,
  Device = -7,
  DeviceContext = -8,
  TargetSync = -9,
};

using NoValue = std::monostate;
using Value = std::variant<NoValue, intptr_t, void*, const char*>;

class Object {
 public:
  explicit Object(Device& device);

  // Clang does not pass on `targetsync` when `target` stands beside it, so every object has a
  // stream, which is made when the program first asks for it.
  Value property(Property which);
  // Null where there is no value.
  const char* typeName(Property which) const;

  // Waits for what the program has put on the stream.
  void synchronize();

 private:
  struct Foreign;

  static const Foreign* foreignRuntimeOf(const Device& device);
  void* stream();

  Device& device_;
  const Foreign* foreign_;  // null on the cpu and the simulator
  hal::NativeHandles handles_;
  std::mutex mutex_;
  std::unique_ptr<ForeignStream> stream_;
};

// Null for the host. `device` is a directive's argument.
std::unique_ptr<Object> createObject(int64_t device);

}  // namespace ferry::runtime::interop
