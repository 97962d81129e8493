#!/usr/bin/env bash
# Flang takes a dimension with a single subscript to have extent 1 (tree/list_items).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
real, allocatable :: a(:, :, :)
!$omp target enter data map(to: a(:, i, j))
end
EOF
succeeds "${host[@]}" -emit-hlfir a.f90
prints "omp.map.bounds .* extent\(%c1[ _]"
