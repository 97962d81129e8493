#!/usr/bin/env bash
# Flang fills a mapped descriptor only if the argument is present (fir/maps/steps).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
subroutine clear(x)
  real, optional :: x(:)
  !$omp target
  if (present(x)) x(1) = 0
  !$omp end target
end
EOF
succeeds "${host[@]}" -emit-hlfir a.f90
grep -A2 "fir.if %[0-9]* {" output | grep -A1 "fir.store.*fir.box" >guarded
grep -Eq "^ *}$" guarded || fail "the descriptor is now set when x is absent"
