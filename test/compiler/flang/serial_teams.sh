#!/usr/bin/env bash
# Flang serialises the parallel region of a combined loop, which libomp cannot take
# (llvm/serial_teams).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
use omp_lib
integer :: threads(100)
logical :: offload
offload = command_argument_count() > 0
!$omp target teams distribute parallel do if(offload) num_threads(8)
do i = 1, 100
  threads(i) = omp_get_num_threads()
end do
if (any(threads /= 1)) error stop
end
EOF
"${flang[0]}" -fopenmp a.f90
goes_wrong ./a.out
prints "Assertion failure"
ferry-fc --offload-arch=cpu a.f90
succeeds ./a.out
