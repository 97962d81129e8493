#!/usr/bin/env bash
# Flang takes the start of a map's first variable for a modifier (tree/disguises).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
type field
  real :: v(3) = 1
end type
type(field) :: self
real :: storage(2) = 5, closest = 0
!$omp target enter data map(storage)
!$omp target teams distribute parallel do MAP( self%v(1:3) ) &
!$omp   map(closest) reduction(max: closest)
do i = 1, 3
  self%v(i) = self%v(i) + storage(1)
  closest = max(closest, real(i))
end do
!$omp target
storage = 7
!$omp end target
!$omp target exit data map(storage)
if (any(self%v /= 6) .or. closest /= 3 .or. any(storage /= 7)) error stop
end
EOF
goes_wrong "${host[@]}" -fsyntax-only a.f90
prints "Could not parse"
ferry-fc -fopenmp-version=52 --offload-arch=cpu a.f90
succeeds ./a.out
