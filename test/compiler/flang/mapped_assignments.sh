#!/usr/bin/env bash
# Flang assigns to a mapped allocatable through the heap (fir/arrays/mapped_assignments).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
real, allocatable :: y(:)
!$omp target
y = 2 * y
!$omp end target
end
EOF
succeeds "${nvidia[@]}" -emit-llvm a.f90
prints "call ptr @malloc" "call void @_FortranAAssign"
