// What a `dispatch` construct calls, as compiler/clang/dispatch.cpp rewrites it.
#include <memory>
#include <vector>

#include "abi/offload.h"
#include "runtime/core/controls.h"
#include "runtime/core/export.h"
#include "runtime/core/fatal.h"
#include "runtime/core/interop/object.h"

extern "C" void* omp_get_mapped_ptr(const void* host, int device);

namespace ferry::runtime::interop {
namespace {

struct Dispatch {
  Dispatch* enclosing;
  int outer_device;
  std::vector<std::unique_ptr<Object>> appended;
};

thread_local constinit Dispatch* innermost = nullptr;

}  // namespace

FERRY_EXPORT void __ferry_dispatch_begin() {
  innermost = new Dispatch{innermost, guarded(defaultDevice), {}};
}

FERRY_EXPORT void __ferry_dispatch_device(int64_t device) {
  guarded([&] { setDefaultDevice(static_cast<int>(device)); });
}

// As with use_device_ptr, a pointer to nothing that is mapped stays as it is.
FERRY_EXPORT void* __ferry_dispatch_pointer(void* host) {
  void* mapped = omp_get_mapped_ptr(host, guarded(defaultDevice));
  return mapped ? mapped : host;
}

FERRY_EXPORT void* __ferry_dispatch_interop() {
  return guarded(
      [] { return innermost->appended.emplace_back(createObject(abi::kDefaultDevice)).get(); });
}

FERRY_EXPORT void __ferry_dispatch_end() {
  std::unique_ptr<Dispatch> ended(innermost);
  innermost = ended->enclosing;
  guarded([&] {
    for (const auto& object : ended->appended)
      if (object) object->synchronize();
    setDefaultDevice(ended->outer_device);
  });
}

}  // namespace ferry::runtime::interop
