#!/usr/bin/env bash
# On a device, Flang does not initialise a private variable of derived type (fir/device_code).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
type settings
  integer :: level = 7
end type
type(settings) :: own
!$omp target parallel private(own)
k = own%level
!$omp end target parallel
end
EOF
succeeds "${host[@]}" -emit-hlfir a.f90
prints "fir.call @_FortranAInitialize"
succeeds "${nvidia[@]}" -emit-hlfir a.f90
never_prints "fir.call @_FortranAInitialize"
