#!/usr/bin/env bash
# Flang maps a flat derived type through a mapper (fir/maps/mappers).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
type point
  real :: x, y
end type
type(point), allocatable :: points(:)
!$omp target map(points)
points(1)%x = 0
!$omp end target
end
EOF
succeeds "${host[@]}" -emit-hlfir a.f90
prints "mapper\(@.*omp_default_mapper\)"
