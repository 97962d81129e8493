// The `interop` directive. Its task is never deferred, even with `nowait`: it waits for its
// dependences and then for the stream, so that later tasks see the effects of both.
#include "abi/offload.h"
#include "runtime/core/export.h"
#include "runtime/core/fatal.h"
#include "runtime/core/interop/object.h"
#include "runtime/events/events.h"

extern "C" void __kmpc_omp_taskwait_deps_51(const ferry::abi::Ident* where, int32_t thread,
                                            int32_t count, void* dependences,
                                            int32_t unaliased_count, void* unaliased,
                                            int32_t nowait);

namespace ferry::runtime::interop {
namespace {

template <typename Action>
void afterDependences(const abi::Ident* where, int32_t thread, int32_t count, void* dependences,
                      Action action) {
  if (count > 0) __kmpc_omp_taskwait_deps_51(where, thread, count, dependences, 0, nullptr, 0);
  try {
    action();
  } catch (const std::exception& error) {
    events::Place place{where ? where->place : nullptr};
    fatal(error, {std::string(place.file()), place.line(), place.column()});
  }
}

}  // namespace

FERRY_EXPORT void __tgt_interop_init(const abi::Ident* where, int32_t thread, Object** object,
                                     int32_t /*type*/, int32_t device, int32_t count,
                                     void* dependences, int32_t /*nowait*/) {
  afterDependences(where, thread, count, dependences,
                   [&] { *object = createObject(device).release(); });
}

FERRY_EXPORT void __tgt_interop_use(const abi::Ident* where, int32_t thread, Object** object,
                                    int32_t /*device*/, int32_t count, void* dependences,
                                    int32_t /*nowait*/) {
  afterDependences(where, thread, count, dependences, [&] {
    if (*object) (*object)->synchronize();
  });
}

FERRY_EXPORT void __tgt_interop_destroy(const abi::Ident* where, int32_t thread, Object** object,
                                        int32_t device, int32_t count, void* dependences,
                                        int32_t nowait) {
  __tgt_interop_use(where, thread, object, device, count, dependences, nowait);
  delete *object;
  *object = nullptr;
}

// For Fortran, whose code has waited for the dependences already.
FERRY_EXPORT void __ferry_interop_init(Object** object, int64_t device) {
  __tgt_interop_init(nullptr, 0, object, 0, static_cast<int32_t>(device), 0, nullptr, 0);
}

FERRY_EXPORT void __ferry_interop_use(Object** object) {
  __tgt_interop_use(nullptr, 0, object, 0, 0, nullptr, 0);
}

FERRY_EXPORT void __ferry_interop_destroy(Object** object) {
  __tgt_interop_destroy(nullptr, 0, object, 0, 0, nullptr, 0);
}

}  // namespace ferry::runtime::interop
