#!/usr/bin/env bash
# Flang stores the last index of a `simd` loop where nothing reads it (fir/simd_indices).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
real :: a(9)
!$omp target teams distribute parallel do simd
do i = 1, 9
  a(i) = 1
end do
end
EOF
succeeds "${host[@]}" -emit-hlfir a.f90
sed -n "/omp.loop_nest/,/omp.yield/p" output >body
grep -q fir.if body || fail "the loop no longer tests for its last iteration"
