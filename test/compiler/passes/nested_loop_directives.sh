#!/usr/bin/env bash
# A Fortran `teams loop` uses a team's threads whatever is nested in it.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >a.f90 <<'END'
integer :: sums(40), counts(30), part, dot
!$omp target teams loop private(part, dot)
rows: do j = 1, 40
  part = 0
  do k = 1, 2
    dot = max(k, j)
  end do
  !$omp parallel loop reduction(+: part)
  do i = 1, 300
    part = part + i * j
  end do
  sums(j) = part
end do rows
!$omp end target teams loop
if (any(sums /= [(45150 * j, j = 1, 40)])) error stop 'around parallel'

counts = 0
!$omp target teams loop private(part) reduction(+: counts)
do j = 1, 40
  part = j
  !$omp loop bind(parallel) reduction(+: part, counts)
  do i = 1, 300
    part = part + i
    counts(mod(i, 30) + 1) = counts(mod(i, 30) + 1) + 1
  end do
  sums(j) = part
end do
if (any(sums /= [(45150 + j, j = 1, 40)]) .or. any(counts /= 400)) error stop 'around a bound loop'

!$omp target teams loop
do j = 1, 40
  sums(j) = j
end do
do k = 1, 2
  !$omp parallel do
  do j = 1, 40
    sums(j) = sums(j) + 1
  end do
end do
if (sum(sums) /= 900) error stop 'before a host loop'
end
END
succeeds ferry-fc -O2 --offload-arch=cpu,sim a.f90 -Rpass=ferry
prints 'a.f90:2:.*generic-spmd' 'a.f90:18:.*cross-team-reduction' 'a.f90:30:.*no-loop'
for device in cpu sim:h100 sim:mi300x; do
  succeeds env FERRY_DEVICES=$device OMP_TARGET_OFFLOAD=mandatory ./a.out
done
