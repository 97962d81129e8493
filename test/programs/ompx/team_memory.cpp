// The kinds of memory that a block shares, between barriers.
// FLAGS: -O2
// FLAGS: -O0
// SEEDS: 3
#include <ompx.h>

#include <vector>

#include "../check.h"

constexpr int kTile = 8;

template <typename T>
void transpose(const T* in, T* out, int rows, int columns) {
  const int size = rows * columns;
  // clang-format off
#pragma omp target teams ompx_bare num_teams(columns / kTile, rows / kTile) \
    thread_limit(kTile, kTile) map(to : in[:size]) map(from : out[:size])
  // clang-format on
  {
    T tile[kTile][kTile];
#pragma omp allocate(tile) allocator(omp_pteam_mem_alloc)
    int x = ompx::thread_id_x(), y = ompx::thread_id_y();
    int left = ompx::block_id_x() * kTile, top = ompx::block_id_y() * kTile;
    tile[y][x] = in[(top + y) * columns + left + x];
    ompx::sync_block();
    out[(left + y) * rows + top + x] = tile[x][y];
  }
}

// It asks for no index, so it stays a function of its own.
[[gnu::noinline]] static int& slot(int index) {
  static int slots[64];
#pragma omp allocate(slots) allocator(omp_pteam_mem_alloc)
  return slots[index];
}

static int totals[64];
#pragma omp allocate(totals) allocator(omp_pteam_mem_alloc)
#pragma omp declare target(totals)

int main(int count, char**) {
  const int rows = 3 * kTile, columns = 5 * kTile;
  std::vector<double> in(rows * columns), out(in.size());
  for (int at = 0; at < rows * columns; at++) in[at] = at;
  transpose(in.data(), out.data(), rows, columns);
  for (int at = 0; at < rows * columns; at++) CHECK(out[at] == in[at % rows * columns + at / rows]);

  constexpr int kTeams = 40;
  int threads = 63 + count, sums[kTeams];
  // clang-format off
#pragma omp target teams ompx_bare num_teams(kTeams) thread_limit(threads) \
    ompx_dyn_cgroup_mem(threads * sizeof(int)) map(from : sums)
  // clang-format on
  {
    auto* partial = static_cast<int*>(llvm_omp_target_dynamic_shared_alloc());
    int own = ompx::thread_id_x();
    slot(own) = ompx::block_id_x() + own;
    ompx::sync_block();
    partial[own] = slot(threads - 1 - own);
    for (int half = threads / 2; half > 0; half /= 2) {
      ompx::sync_block();
      if (own < half) partial[own] += partial[own + half];
    }
    totals[own] = partial[own];
    ompx::sync_block();
    if (own == 1) sums[ompx::block_id_x()] = totals[0];
  }
  for (int team = 0; team < kTeams; team++) CHECK(sums[team] == 64 * team + 63 * 32);
}
