#include "runtime/core/host_openmp.h"

#include <dlfcn.h>

#include "runtime/core/fatal.h"

extern "C" int omp_in_parallel();

namespace ferry::runtime::host_openmp {

void* original(const char* name) {
  static void* const library = dlopen("libomp.so.5", RTLD_LAZY | RTLD_NOLOAD);
  void* address = library ? dlsym(library, name) : nullptr;
  if (!address)
    fatal(Error(fmt::format("libomp.so.5 has no {}; Ferry needs version 19 or later", name)));
  return address;
}

bool inParallel() { return omp_in_parallel() != 0; }

}  // namespace ferry::runtime::host_openmp
