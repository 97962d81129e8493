#!/usr/bin/env bash
# Findings in Fortran name the array, and advise in Fortran.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >steps.f90 <<'END'
program steps
  real(8), allocatable :: x(:)
  real(8) :: total
  integer :: i, step
  allocate(x(1000))
  x = 1; total = 0
  do step = 1, 3
    !$omp target teams distribute parallel do map(to: x) reduction(+: total)
    do i = 1, 1000
      total = total + x(i)
    end do
  end do
  if (total /= 3000) error stop
end program
END
ferry-fc -O2 --offload-arch=cpu steps.f90 -o steps
succeeds ferry profile --json profile.json -- ./steps
prints 'steps.f90:8: duplicate-transfer: x: ' '!.omp target data map\(to: x'
jq -e '[.findings[] | [.variable, .bytes]] == [["x", 16000], ["x", 16000]]' profile.json
