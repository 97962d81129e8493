#!/usr/bin/env bash
# Flang passes the result of a `do concurrent` reduction by value (fir/concurrent_loops).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
total = 0
do concurrent (i = 1:9) reduce(+: total)
  total = total + i
end do
end
EOF
succeeds "${host[@]}" -fdo-concurrent-to-openmp=device -emit-hlfir a.f90
prints "capture\(ByCopy\).*Etotal"
