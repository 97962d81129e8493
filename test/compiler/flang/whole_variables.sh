#!/usr/bin/env bash
# Flang maps only the allocatable component of a whole variable (fir/maps/lower_maps).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
type field
  real, allocatable :: values(:)
  integer :: tag
end type
type(field) :: f
!$omp target
f%values(1) = f%tag
!$omp end target
end
EOF
succeeds "${host[@]}" -emit-hlfir a.f90
prints "name = \"f\", partial_map = true"
