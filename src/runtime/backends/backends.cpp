// The one file that names the back ends.
#include "runtime/backends/backends.h"

#include "runtime/backends/cpu/backend.h"
#include "runtime/backends/cuda/backend.h"
#include "runtime/backends/hsa/backend.h"
#include "runtime/backends/sim/backend.h"

namespace ferry::backends {

std::vector<Backend> all() {
  return {
      {"cuda", cuda::discover},

      {"hsa", hsa::discover, hsa::preload},

      {"cpu", cpu::discover},

      {"sim", sim::discover},
  };
}

}  // namespace ferry::backends
