#!/usr/bin/env bash
# Flang shifts the wrong elements of an array whose lower bound is not 1 (fir/arrays/shifts).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'END'
type ring
  integer(8) :: c(0:3, 0:1)
end type
type(ring), allocatable :: r
integer :: cube(1, 4, 0:0)
allocate(r)
r%c = reshape([(i, i = 1, 8)], [4, 2])
!$omp target
r%c = cshift(r%c, 1)
!$omp end target
if (any(r%c(:, 0) /= [2, 3, 4, 1])) error stop 'device'
r%c = eoshift(r%c, 1)
if (any(r%c(:, 0) /= [3, 4, 1, 0])) error stop 'host'
cube(1, :, 0) = r%c(:, 0)
cube = cshift(cube, 1)
if (any(cube(1, :, 0) /= [3, 4, 1, 0])) error stop 'a variable'
end
END
"${flang[0]}" -O2 a.f90
goes_wrong ./a.out
ferry-fc -O2 --offload-arch=cpu a.f90
succeeds ./a.out
