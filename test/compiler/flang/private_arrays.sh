#!/usr/bin/env bash
# Flang copies a firstprivate array that is only read, through its runtime (fir/arrays/private_arrays).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
subroutine look_up(table, y)
  real :: table(4), y(4)
  !$omp target teams distribute parallel do firstprivate(table)
  do i = 1, 4
    y(i) = table(i)
  end do
end
EOF
succeeds "${nvidia[@]}" -mmlir --enable-delayed-privatization-staging -emit-llvm a.f90
prints "call void @_FortranAAssign"
