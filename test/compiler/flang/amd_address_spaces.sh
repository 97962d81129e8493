#!/usr/bin/env bash
# Flang emits invalid IR for `sections` on AMD GPUs (llvm/amd_address_spaces).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
!$omp target parallel map(from: a)
!$omp sections
a = 1
!$omp end sections
!$omp end target parallel
end
EOF
goes_wrong "${amd[@]}" -emit-llvm a.f90
prints "Call parameter type does not match"
