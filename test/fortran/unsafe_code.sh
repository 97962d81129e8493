#!/usr/bin/env bash
# Code that Flang would miscompile in silence gets an error or a warning at its line.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

cat >reduction.f90 <<'EOF'
real, allocatable :: most(:)
!$omp target teams distribute parallel do reduction(max: most)
do i = 1, 9
  if (i > most(1)) most(2) = i
end do
end
EOF
fails ferry-fc -c --offload-arch=sm_90 reduction.f90
prints "reduction.f90:4:.*a reduction array whose size is not a constant"

cat >undeclared.f90 <<'EOF'
module physics
  real :: gravity
contains
  real function weight(mass)
    !$omp declare target
    real :: mass
    weight = mass * gravity
  end
end
use physics
!$omp target map(from: w)
w = weight(2.)
!$omp end target
end
EOF
succeeds ferry-fc --offload-arch=cpu undeclared.f90
prints "undeclared.f90:7:.*warning:.*declare target\(gravity\)"
