// How Fortran's PRINT and STOP leave a kernel: see abi/fortran_record.h.
#include <cstdio>
#include <cstdlib>

#include "runtime/backends/cpu/openmp/entry_points.h"

// Defined in each Fortran object whose kernels can post a record.
extern "C" [[gnu::weak, gnu::visibility("default")]] void ferry_fortran_replay(const void* bytes,
                                                                               uint32_t size);

namespace ferry::backends::cpu {
namespace {

void post(const void* bytes, uint32_t size) {
  if (ferry_fortran_replay) ferry_fortran_replay(bytes, size);
}

// Other threads may still be in the kernel, so exit handlers must not run.
void stop(int32_t status) {
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace

EntryPoints fortranEntryPoints() {
  return {{"__ferry_post_fortran", post}, {"__ferry_exit", stop}};
}

}  // namespace ferry::backends::cpu
