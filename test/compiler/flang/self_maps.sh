#!/usr/bin/env bash
# Flang compiles self maps as ordinary ones (tree/facts).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
!$omp requires self_maps
real :: v(9)
!$omp target map(self, tofrom: v)
v(1) = 1
!$omp end target
end
EOF
succeeds "${host[@]}" -emit-llvm a.f90
prints "offload_maptypes.*\[i64 35\]"
never_prints "\.requires"
