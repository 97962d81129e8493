// omp_get_max_teams on a GPU is no smaller than the league of a later region.
// DEVICES: sim:h100 sim:mi300x cuda
// ARCHS: sim,sm_90,gfx942
#include "../check.h"

int main(void) {
  int most = -1, teams = 0;
#pragma omp target map(most)
  most = omp_get_max_teams();
#pragma omp target teams map(teams)
  if (omp_get_team_num() == 0) teams = omp_get_num_teams();
  CHECK(most == 0 || teams <= most);
}
