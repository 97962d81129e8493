// The one file that names the back ends.
#include "backends/backends.h"

#include "backends/cpu/backend.h"
#include "backends/cuda/backend.h"
#include "backends/hsa/backend.h"
#include "backends/sim/backend.h"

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
