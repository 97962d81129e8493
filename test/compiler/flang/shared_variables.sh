#!/usr/bin/env bash
# Flang mistakes where a variable is under unified memory (llvm/shared_variables, passes/fortran).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
module m
  integer :: g
  !$omp declare target(g)
contains
  subroutine set()
    !$omp declare target
    g = 2
  end
end
use m
!$omp target
g = 1
call set()
!$omp end target
end
EOF
succeeds "${host[@]}" -fopenmp-force-usm -emit-llvm-bc a.f90 -o host.bc
succeeds "${nvidia[@]}" -fopenmp-force-usm -fopenmp-host-ir-file-path host.bc -emit-llvm a.f90
prints "store i32 1, ptr @_QMmEg_decl_tgt_ref_ptr" "store i32 2, ptr @_QMmEg,"
