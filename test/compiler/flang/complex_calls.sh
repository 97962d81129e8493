#!/usr/bin/env bash
# Flang cannot return a complex value on NVIDIA GPUs (llvm/complex_calls).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
subroutine root(z)
  !$omp declare target
  complex :: z
  z = sqrt(z)
end
EOF
goes_wrong "${nvidia[@]}" -emit-llvm a.f90
prints "handle complex return types"
