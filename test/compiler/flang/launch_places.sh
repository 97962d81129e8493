#!/usr/bin/env bash
# Flang launches a plain target region with no source line (llvm/launch_places).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
!$omp target
x = 1
!$omp end target
end
EOF
succeeds "${host[@]}" -emit-llvm -Rpass=none a.f90
prints ";unknown;unknown;0;0;;"
never_prints ";FIRModule;"
