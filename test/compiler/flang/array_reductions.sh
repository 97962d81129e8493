#!/usr/bin/env bash
# Flang cannot reduce an array of unknown size on a GPU (fir/arrays/reductions).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
real, allocatable :: h(:)
!$omp target teams distribute parallel do reduction(+: h)
do i = 1, 9
  h(1) = h(1) + 1
end do
end
EOF
goes_wrong "${nvidia[@]}" -emit-llvm a.f90
prints "dynamically-shaped"
