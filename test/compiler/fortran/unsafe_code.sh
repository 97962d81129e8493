#!/usr/bin/env bash
# Code that Flang would miscompile in silence gets an error at its line.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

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
fails ferry-fc --offload-arch=cpu undeclared.f90
prints "undeclared.f90:7:.*error:.*declare target\(gravity\)"

cat >common.f90 <<'EOF'
real function weight(mass)
  !$omp declare target
  real :: mass
  common /earth/ gravity
  weight = mass * gravity
end
!$omp target map(from: w)
w = weight(2.)
!$omp end target
end
EOF
fails ferry-fc --offload-arch=cpu common.f90
prints "common.f90:5:.*error:.*declare target\(/earth/\)"

cat >heap.f90 <<'EOF'
real(8), allocatable :: h(:)
integer(8) :: n
n = 10_8**13 + command_argument_count()
!$omp target map(s) private(h)
allocate(h(n))
h(1:100) = 1
s = sum(h(1:100))
!$omp end target
end
EOF
ferry-fc --offload-arch=cpu,sim-nvidia heap.f90
for device in cpu sim; do
  FERRY_DEVICES=$device fails ./a.out
  prints "heap.f90:5: error: the device's heap has no room"
done
