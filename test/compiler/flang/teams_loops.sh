#!/usr/bin/env bash
# Flang cannot reduce an array in a `loop` that is bound to teams (tree/loops/spellings).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
integer :: counts(20), rows(6, 50), total
counts = 0; total = 0
!$omp target teams loop bind(teams) reduction(+: counts, total) &
!$omp   num_teams(3)
do i = 1, 300
  counts(mod(i, 20) + 1) = counts(mod(i, 20) + 1) + 1
  total = total + i
end do
!$omp end target teams loop
if (any(counts /= 15) .or. total /= 45150) error stop 'combined'

!$omp target teams loop reduction(max: counts)
do j = 1, 6
  counts(j) = max(counts(j), 100 * j)
  !$omp parallel do
  do i = 1, 50
    rows(j, i) = i
  end do
end do
if (sum(counts) /= 2100 + 14 * 15 .or. sum(rows) /= 6 * 1275) error stop 'around parallel'

counts = 0
!$omp target teams
!$omp loop private(k) reduction(+: counts)
do i = 1, 300
  k = mod(i, 20) + 1
  counts(k) = counts(k) + 2
end do
!$omp end target teams
if (any(counts /= 30)) error stop 'apart'
end
EOF
goes_wrong "${host[@]}" -emit-hlfir a.f90
prints "does not dominate this use"
succeeds ferry-fc -O2 --offload-arch=cpu,sim a.f90 -Rpass=ferry
prints 'a.f90:3:.*cross-team-reduction' 'a.f90:12:.*generic-spmd' 'a.f90:23:.*cross-team-reduction'
for device in cpu sim:h100; do succeeds env FERRY_DEVICES=$device OMP_TARGET_OFFLOAD=mandatory ./a.out; done
