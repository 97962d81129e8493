#!/usr/bin/env bash
# On the host, Flang's teams reduction never ends when a team may have several threads
# (repairs/teams_barriers).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"
# shellcheck source=test/flang/stock.bash
source "$FERRY_SOURCE/test/flang/stock.bash"

cat >a.f90 <<'EOF'
integer :: total, counts(9), teams
logical :: offload
offload = command_argument_count() > 0
do teams = 1, 6
  total = 0; counts = 0
  !$omp target teams distribute if(offload) num_teams(teams) thread_limit(2) &
  !$omp reduction(+: total, counts)
  do i = 1, 90
    total = total + i
    counts(mod(i, 9) + 1) = counts(mod(i, 9) + 1) + 1
  end do
  if (total /= 4095 .or. any(counts /= 10)) error stop
end do
end
EOF
export KMP_TEAMS_THREAD_LIMIT=12 OMP_NUM_THREADS=2
"${flang[0]}" -fopenmp a.f90
goes_wrong timeout 2 ./a.out
ferry-fc --offload-arch=cpu a.f90
succeeds timeout 30 ./a.out
