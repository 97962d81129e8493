// Each thread of a bare kernel has its own place in a grid of up to three dimensions, and its own
// copy of what the region takes by value.
// FLAGS: -O2
// FLAGS: -O0 -g
#include <ompx.h>

#include "../check.h"

enum { kMost = 3 * 2 * 2 * 1024 };
static int seen[kMost];

// Sizes and indices reach the functions that a kernel calls.
static int place(int dimension) {
  return ompx_block_id(dimension) * ompx_block_dim(dimension) + ompx_thread_id(dimension);
}
static int extent(int dimension) { return ompx_grid_dim(dimension) * ompx_block_dim(dimension); }

static void check_seen(int x, int y, int z) {
  for (int at = 0; at < kMost; at++) {
    CHECK(seen[at] ==
          (at < x * y * z ? 1 + at % x + 100 * (at / x % y) + 10000 * (at / x / y) : 0));
    seen[at] = 0;
  }
}

static void record(int* out) {
  int x = place(ompx_dim_x), y = place(ompx_dim_y), z = place(ompx_dim_z);
  out[(z * extent(1) + y) * extent(0) + x] += 1 + x + 100 * y + 10000 * z;
}

int main(int count, char** words) {
  // clang-format off
#pragma omp target teams ompx_bare num_teams(3, 2, 2) thread_limit(5, 3, 2) map(seen)
  record(seen);
  check_seen(15, 6, 4);

  int sixteen = 15 + count;
#pragma omp target teams ompx_bare num_teams(3, count + 1) thread_limit(sixteen, sixteen, 4) map(seen)
  record(seen);
  check_seen(48, 32, 4);

  int *next = seen, step = 1;
  struct { int value; } own = {0};
#pragma omp target teams ompx_bare num_teams(7) thread_limit(33) map(next[:kMost]) firstprivate(own)
  {
    int index = ompx_block_id_x() * ompx_block_dim_x() + ompx_thread_id_x();
    next += index, step += index, own.value += index;
    ompx_sync_block_acq_rel();
    *next = own.value == index && ompx_grid_dim_y() == 1 && ompx_thread_id_z() == 0 ? step : -1;
  }
  check_seen(7 * 33, 1, 1);

  // Any other kernel has a grid of one dimension.
#pragma omp target teams num_teams(2) thread_limit(8) map(seen)
#pragma omp parallel num_threads(8)
  record(seen);
  // clang-format on
  check_seen(16, 1, 1);
}
