// The one file that names the back ends.
#include "backends/backends.h"

namespace ferry::backends {

std::vector<Backend> all() {
  return {
      // cuda

      // hsa

      // cpu

      // sim
  };
}

}  // namespace ferry::backends
