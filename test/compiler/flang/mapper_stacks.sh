#!/usr/bin/env bash
# The loop of a mapper that Flang writes takes more stack at each turn (llvm/mapper_stacks).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
type point
  real :: x
  real, allocatable :: y(:)
end type
type(point), allocatable :: points(:)
!$omp target map(points)
points(1)%x = 0
!$omp end target
end
EOF
succeeds "${host[@]}" -emit-llvm a.f90
sed -n "/^omp.arraymap.body/,/^omp.arraymap.exit/p" output | grep " = alloca " >/dev/null ||
  fail "the loop has no alloca"
