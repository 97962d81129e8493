#!/usr/bin/env bash
# A kernel of 100,000 teams, whose threads all wait at a barrier, needs under 256 MiB.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >grid.c <<'END'
#include <sys/resource.h>
#include "check.h"
enum { TEAMS = 100000, THREADS = 64 };
int main(void) {
  static int last_thread[TEAMS];
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(tofrom : last_thread)
#pragma omp parallel
  {
    int* mine = &last_thread[omp_get_team_num()];
    if (omp_get_thread_num() == THREADS - 1) *mine = THREADS - 1;
#pragma omp barrier
    if (omp_get_thread_num() == 0) ++*mine;
  }
  for (int team = 0; team < TEAMS; team++) CHECK(last_thread[team] == THREADS);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("peak memory: %ld KiB\n", usage.ru_maxrss);
  CHECK(usage.ru_maxrss < 256 << 10);
}
END
ferry-cc -O2 -I "$PROGRAMS" --offload-arch=sim-nvidia grid.c -o grid
FERRY_DEVICES=sim ./grid
