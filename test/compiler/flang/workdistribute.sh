#!/usr/bin/env bash
# Flang crashes on `workdistribute` with an allocatable array (fir/workdistribute).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
real, allocatable :: x(:), y(:)
!$omp target teams workdistribute
y = 3 * x + y
!$omp end target teams workdistribute
end
EOF
goes_wrong "${host[@]}" -emit-llvm a.f90
