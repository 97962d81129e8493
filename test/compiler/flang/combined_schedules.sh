#!/usr/bin/env bash
# On the host, Flang repeats the iterations of a combined loop that has a schedule
# (fir/loops/schedules).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

export KMP_TEAMS_THREAD_LIMIT=6 OMP_TEAMS_THREAD_LIMIT=3 OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive
for clause in 'schedule(nonmonotonic: dynamic, 2)' 'dist_schedule(static, 2)'; do
  cat >a.f90 <<EOF
integer :: visits(57)
logical :: offload
offload = command_argument_count() > 0
visits = 0
!\$omp target teams distribute parallel do if(target: offload) num_teams(2) &
!\$omp $clause
do i = 1, 57
  !\$omp atomic
  visits(i) = visits(i) + 1
end do
if (any(visits /= 1)) error stop 'repeated'
end
EOF
  "${flang[0]}" -fopenmp -fopenmp-version=52 a.f90
  goes_wrong ./a.out
  prints repeated
  ferry-fc --offload-arch=cpu a.f90
  succeeds ./a.out
done
