#!/usr/bin/env bash
# Flang names neither the file of a directive nor an implicit map (fir/maps/names).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
real :: field(9)
!$omp target teams distribute parallel do
do i = 1, 9
  field(i) = i
end do
end
EOF
succeeds "${host[@]}" -emit-llvm -Rpass=none a.f90
prints ";FIRModule;" "a.f90;unknown;"
