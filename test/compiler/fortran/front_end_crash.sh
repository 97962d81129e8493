#!/usr/bin/env bash
# When Flang gives up on device code, the user gets its error and the file, and no object.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >conditional.f90 <<'EOF'
real :: v(9)
!$omp target parallel do lastprivate(conditional: x)
do i = 1, 9
  if (v(i) > 0) x = i
end do
end
EOF
fails ferry-fc -c --offload-arch=cpu conditional.f90
prints "conditional.f90.*not yet implemented"
never_prints "Stack dump"
[[ ! -e conditional.o ]] || fail "should leave no object"
