#!/usr/bin/env bash
# Flang cannot read ieee_arithmetic for a GPU (fir/lowered_source).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
use ieee_arithmetic
end
EOF
goes_wrong "${nvidia[@]}" -emit-llvm a.f90
prints "KIND=10"
