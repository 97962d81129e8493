// Loops that reach the end of their index type neither overflow nor lose iterations. The longest
// have empty bodies, so that the optimiser skips to the end of each chunk.
// DEVICES: sim:h100 sim:mi300x cuda hsa
// ARCHS: sim,sm_90,gfx942
#include <cstdint>
#include <limits>

#include "../check.h"

template <typename Index>
static void bounds_at_the_end_of_the_type(Index first, Index end, Index step, int trips) {
  int fixed = 0, dynamic = 0;
#pragma omp target teams distribute parallel for num_teams(2) schedule(static, 3) map(fixed)
  for (Index i = first; i < end; i += step) {
#pragma omp atomic
    fixed++;
  }
#pragma omp target parallel for schedule(dynamic, 3) map(dynamic)
  for (Index i = first; i < end; i += step) {
#pragma omp atomic
    dynamic++;
  }
  CHECK(fixed == trips && dynamic == trips);
}

// A chunk's bounds plus the stride lie past the largest index.
template <typename Index>
static void chunks_as_large_as_the_type_allows(Index trips) {
  Index by_threads = 0, by_teams = 0, guided = 0;
  int64_t chunk = trips / 5;
#pragma omp target parallel for num_threads(4) schedule(static, chunk) lastprivate(by_threads) \
    map(by_threads)
  for (by_threads = 0; by_threads < trips; by_threads++) {
  }
#pragma omp target teams distribute num_teams(4) dist_schedule(static, chunk) \
    lastprivate(by_teams) map(by_teams)
  for (by_teams = 0; by_teams < trips; by_teams++) {
  }
#pragma omp target parallel for num_threads(4) schedule(guided, chunk) lastprivate(guided) \
    map(guided)
  for (guided = 0; guided < trips; guided++) {
  }
  CHECK(by_threads == trips && by_teams == trips && guided == trips);
}

template <typename Index>
static void check_type() {
  constexpr Index kMost = std::numeric_limits<Index>::max();
  constexpr Index kLeast = std::numeric_limits<Index>::min();
  bounds_at_the_end_of_the_type<Index>(kMost - 100, kMost, 1, 100);
  bounds_at_the_end_of_the_type<Index>(kLeast, kLeast + 70, 7, 10);
  bounds_at_the_end_of_the_type<Index>(kMost, kLeast, 1, 0);
  chunks_as_large_as_the_type_allows<Index>(kMost);
}

int main() {
  check_offloading();
  check_type<int32_t>();
  check_type<uint32_t>();
  check_type<int64_t>();
  check_type<uint64_t>();
}
