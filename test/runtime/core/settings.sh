#!/usr/bin/env bash
# OpenMP's variables may be blank or spelt in any usual way, and a bad one is named.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >show.c <<'EOF'
#include <omp.h>
#include <stdio.h>
int main(void) {
  int dynamic = -1;
#pragma omp parallel
  omp_get_thread_num();
#pragma omp target teams num_teams(2) map(dynamic)
  if (omp_get_team_num() == 0) dynamic = omp_get_dynamic();
  printf("dynamic %d, limit %d\n", dynamic, omp_get_teams_thread_limit());
}
EOF
succeeds ferry-cc --offload-arch=cpu show.c -o show

succeeds ./show
mv output usual
for blank in '' ' '; do
  succeeds env {OMP_NUM_THREADS,OMP_STACKSIZE,OMP_TEAMS_THREAD_LIMIT,OMP_DYNAMIC}="$blank" ./show
  cmp output usual || fail "blank variables should change nothing"
done

OMP_DYNAMIC=.TRUE. succeeds ./show
prints '^dynamic 1'
OMP_DYNAMIC=.f. OMP_STACKSIZE='64 MB' OMP_NUM_THREADS='2, 1' succeeds ./show
prints '^dynamic 0'
LIBOMPTARGET_INFO=0x10 succeeds ./show
prints 'Launching kernel'

for value in '1 6' -1 four; do
  OMP_NUM_THREADS=$value fails ./show
  one_error
  prints "OMP_NUM_THREADS is '$value'"
done
OMP_NUM_TEAMS_DEV='1 6' fails ./show
prints "OMP_NUM_TEAMS_DEV is '1 6'"
OMP_STACKSIZE_DEV=99999999999999G fails ./show
prints "OMP_STACKSIZE_DEV is '99999999999999g'"
(
  ulimit -v $((16 << 20))
  OMP_NUM_THREADS=2 OMP_STACKSIZE_DEV=100G fails ./show
  prints 'no memory for another stack of 100.0 GiB .* lower OMP_STACKSIZE_DEV'
)
