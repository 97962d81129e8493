#!/usr/bin/env bash
# A barrier that only some threads of a team reach stops the program, as loops and as fibers.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >skip.c <<'EOF'
#include <omp.h>
int main(int count, char**) {
  int x[64];
#pragma omp target teams num_teams(2) thread_limit(32)
#pragma omp parallel
  if (omp_get_thread_num() < 8 * count) {
#pragma omp barrier
    x[32 * omp_get_team_num() + omp_get_thread_num()] = 1;
  }
}
EOF
for level in -O0 -O2; do
  succeeds ferry-cc $level -std=c23 --offload-arch=cpu skip.c -o skip
  fails ./skip
  prints 'skip.c:7.*some threads of a team wait at this barrier, and others skip it'
  succeeds ./skip with every thread
done
