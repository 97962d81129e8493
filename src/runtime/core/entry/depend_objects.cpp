// Fortran's `depobj` directive. An object is laid out as Clang's are, so that either language and
// the asynchronous copies can use it: it points to a list, and the entry before that has the count.
#include <span>
#include <vector>

#include "runtime/core/export.h"
#include "runtime/core/tasks/libomp.h"

namespace ferry::runtime {

extern "C" {
void* __kmpc_alloc(int32_t thread, size_t bytes, void* allocator);
void __kmpc_free(int32_t thread, void* address, void* allocator);
[[gnu::visibility("default")]] void __kmpc_omp_taskwait_deps_51(
    const abi::Ident* ident, int32_t thread, int32_t count, Dependence* dependences,
    int32_t unaliased_count, Dependence* unaliased, int32_t nowait);
}

namespace {

std::span<Dependence> listOf(Dependence* object) { return {object, object[-1].address}; }

int32_t thisThread() { return __kmpc_global_thread_num(nullptr); }

}  // namespace

FERRY_EXPORT void __ferry_depobj_create(Dependence** object, uintptr_t address, int32_t kind) {
  auto* entries =
      static_cast<Dependence*>(__kmpc_alloc(thisThread(), 2 * sizeof(Dependence), nullptr));
  entries[0] = {1, 0, 0};
  entries[1] = {address, 1, static_cast<uint8_t>(kind)};
  *object = entries + 1;
}

FERRY_EXPORT void __ferry_depobj_update(Dependence** object, int32_t kind) {
  for (Dependence& entry : listOf(*object)) entry.kind = static_cast<uint8_t>(kind);
}

FERRY_EXPORT void __ferry_depobj_destroy(Dependence** object) {
  __kmpc_free(thisThread(), *object - 1, nullptr);
  *object = nullptr;
}

FERRY_EXPORT void __ferry_depobj_wait(Dependence** object) {
  // libomp changes the list that it is given.
  std::vector<Dependence> list(listOf(*object).begin(), listOf(*object).end());
  for (Dependence& entry : list)
    if (entry.kind == Dependence::kMutexInOutSet) entry.kind = Dependence::kInOut;
  __kmpc_omp_taskwait_deps_51(nullptr, thisThread(), static_cast<int32_t>(list.size()), list.data(),
                              0, nullptr, 0);
}

}  // namespace ferry::runtime
