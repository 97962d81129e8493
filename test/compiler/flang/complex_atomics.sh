#!/usr/bin/env bash
# Flang updates only 8 bytes of a complex(8) atomically (llvm/complex_atomics).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
subroutine add(z)
  !$omp declare target
  complex(8) :: z
  !$omp atomic
  z = z + (1, 2)
end
EOF
succeeds "${nvidia[@]}" -emit-llvm a.f90
prints "__atomic_compare_exchange\(i64 8,"
