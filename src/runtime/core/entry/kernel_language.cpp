// The host's side of ompx.h and ompx_bare. On the host a grid has one dimension, and a warp one
// lane.
#include <algorithm>

#include "abi/arch.h"
#include "runtime/core/export.h"
#include "runtime/core/fatal.h"
#include "runtime/core/tasks/libomp.h"

extern "C" {
void __kmpc_barrier(const ferry::abi::Ident* ident, int32_t thread);
int omp_get_thread_num();
int omp_get_num_threads();
int omp_get_team_num();
int omp_get_num_teams();
}

namespace ferry::runtime {
namespace {

// Whether the three sizes are positive, and their product is at most `most`.
bool fits(int64_t x, int64_t y, int64_t z, int64_t most) {
  return std::min({x, y, z}) > 0 && x <= most / y / z;
}

}  // namespace

FERRY_EXPORT void __ferry_check_grid(const char* file, uint32_t line, int64_t grid_x,
                                     int64_t grid_y, int64_t grid_z, int64_t block_x,
                                     int64_t block_y, int64_t block_z) {
  if (fits(grid_x, grid_y, grid_z, INT32_MAX) &&
      fits(block_x, block_y, block_z, abi::kLargestBlock))
    return;
  fatal(Error(fmt::format("this ompx_bare kernel asks for {} x {} x {} teams of {} x {} x {} "
                          "threads; give every size at least 1, a team at most {} threads, and the "
                          "grid fewer than 2^31 teams",
                          grid_x, grid_y, grid_z, block_x, block_y, block_z, abi::kLargestBlock),
              {file, line}));
}

// The host's own runtime would give each team one thread.
FERRY_EXPORT void __ferry_bare_kernel() {
  fatal(
      Error("an ompx_bare kernel cannot fall back to the host; build it for a device, such as with "
            "--offload-arch=cpu, and let no `if` or `device` clause keep it off that device"));
}

FERRY_EXPORT int ompx_thread_id(int dimension) { return dimension == 0 ? omp_get_thread_num() : 0; }
FERRY_EXPORT int ompx_block_dim(int dimension) {
  return dimension == 0 ? omp_get_num_threads() : 1;
}
FERRY_EXPORT int ompx_block_id(int dimension) { return dimension == 0 ? omp_get_team_num() : 0; }
FERRY_EXPORT int ompx_grid_dim(int dimension) { return dimension == 0 ? omp_get_num_teams() : 1; }

FERRY_EXPORT void ompx_sync_block_acq_rel() {
  __kmpc_barrier(&kOwnIdent, __kmpc_global_thread_num(&kOwnIdent));
}
FERRY_EXPORT void ompx_sync_block(int /*ordering*/) { ompx_sync_block_acq_rel(); }
FERRY_EXPORT void ompx_sync_block_divergent(int /*ordering*/) { ompx_sync_block_acq_rel(); }

FERRY_EXPORT uint32_t __warpSize() { return 1; }
FERRY_EXPORT uint64_t ompx_ballot_sync(uint64_t mask, int condition) {
  return mask & (condition != 0);
}

#define FERRY_SHUFFLE(type, letter)                                                   \
  FERRY_EXPORT type ompx_shfl_down_sync_##letter(uint64_t /*mask*/, type value,       \
                                                 unsigned /*delta*/, int /*width*/) { \
    return value;                                                                     \
  }
FERRY_SHUFFLE(int, i)
FERRY_SHUFFLE(long, l)
FERRY_SHUFFLE(float, f)
FERRY_SHUFFLE(double, d)

}  // namespace ferry::runtime
