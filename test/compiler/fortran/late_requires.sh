#!/usr/bin/env bash
# A `requires` may follow another program unit's device construct, and later lines keep their place.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >late.f90 <<'END'
subroutine earlier(x)
  integer :: x(4)
  !$omp target map(to: x)
  x(1) = 7
  !$omp end target
end subroutine
program late
  !$omp requires unified_shared_memory
  integer :: x(4) = 0
  call earlier(x)
  !$omp target
  x(2) = 8
  !$omp end target
  if (x(1) /= 7) error stop 'the memory is not shared'
end program
END
# Once Flang accepts this, tree/late_requirements.cpp need not drop the directive.
fails flang-22 -fopenmp -fopenmp-version=51 -c late.f90
prints 'found lexically after device construct'

ferry-fc --offload-arch=cpu late.f90 -o late
succeeds ./late
succeeds ferry kernels late
prints 'late.f90:3 ' 'late.f90:11 '
