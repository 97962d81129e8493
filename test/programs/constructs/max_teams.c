// omp_get_max_teams on a device is no smaller than the league of a later region.
#include "../check.h"

int main(void) {
  int most = -1, teams = 0;
#pragma omp target map(most)
  most = omp_get_max_teams();
#pragma omp target teams map(teams)
  if (omp_get_team_num() == 0) teams = omp_get_num_teams();
  CHECK(most == 0 || teams <= most);
}
