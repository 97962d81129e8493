#!/usr/bin/env bash
# On the host, Flang's teams reduction never ends when a team may have several threads, and in a
# combined loop the teams race (llvm/teams_reductions).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

# program CONSTRUCT ROUNDS
program() {
  cat <<EOF
integer :: total, counts(9000), teams, round
logical :: offload
offload = command_argument_count() > 0
do round = 1, $2
  teams = mod(round - 1, 6) + 1
  total = 0; counts = 0
  !\$omp target teams $1 if(target: offload) num_teams(teams) &
  !\$omp reduction(+: total, counts)
  do i = 1, 90
    total = total + i
    counts = counts + 1
  end do
  if (total /= 4095 .or. any(counts /= 90)) error stop
end do
end
EOF
}

export KMP_TEAMS_THREAD_LIMIT=12 OMP_TEAMS_THREAD_LIMIT=2 OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive
program distribute 6 >a.f90
"${flang[0]}" -fopenmp -fopenmp-version=52 a.f90
goes_wrong timeout 2 ./a.out
ferry-fc --offload-arch=cpu a.f90
succeeds timeout 30 ./a.out

program 'distribute parallel do' 600 >a.f90
ferry-fc -O2 --offload-arch=cpu a.f90
succeeds timeout 30 ./a.out
# The race itself may not show, so look for its cause: a reduction only in the parallel region.
"${host[@]}" -emit-llvm a.f90 >stock.ll
awk '/^define/ { combined = 0 } /call .*__kmpc_dist_/ { combined = 1 }
     /call .*__kmpc_reduce/ && !combined { exit 1 }' stock.ll || fail "Flang now reduces among teams"
