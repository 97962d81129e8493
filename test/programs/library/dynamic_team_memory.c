// ompx_dyn_cgroup_mem gives each team shared memory whose size is chosen at the launch.
// SEEDS: 20
#include "../check.h"

int main(int count, char** words) {
  enum { kTeams = 3, kMost = 200 };
  int size = kMost - count, reversed[kTeams][kMost];
#pragma omp target teams num_teams(kTeams) ompx_dyn_cgroup_mem(size * sizeof(int)) \
    map(from : reversed)
#pragma omp parallel
  {
    int team = omp_get_team_num();
    int* tile = llvm_omp_target_dynamic_shared_alloc();
#pragma omp for
    for (int i = 0; i < size; i++) tile[i] = 1000 * team + i;
#pragma omp for
    for (int i = 0; i < size; i++) reversed[team][i] = tile[size - 1 - i];
  }
  for (int team = 0; team < kTeams; team++)
    for (int i = 0; i < size; i++) CHECK(reversed[team][i] == 1000 * team + size - 1 - i);
}
