#!/usr/bin/env bash
# Flang moves the array of a strided section whole, gaps and all (tree/list_items).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'END'
subroutine send(x)
  integer :: x(12)
  !$omp target update to(x(2:8:3))
end
END
succeeds "${host[@]}" -emit-llvm a.f90
prints '^@.offload_sizes.*\[1 x i64\] \[i64 48\]'
