#!/usr/bin/env bash
# Kernels use a library's module procedures, module variables and common blocks.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/libraries/libraries.bash
source "$FERRY_SOURCE/test/compiler/libraries/libraries.bash"

cat >fields.f90 <<'EOF'
module fields
  implicit none
  type cell
    integer :: weight = 2
    integer, allocatable :: parts(:)
  end type
  integer, parameter :: primes(3) = [2, 3, 5]
  integer, allocatable :: values(:)
  integer :: total = 0, linked = 0, undeclared = 1
  !$omp declare target(values, total)
  !$omp declare target link(linked)
contains
  subroutine add(i)
    integer, intent(in) :: i
    integer :: calls
    common /counts/ calls
    !$omp declare target(/counts/)
    !$omp declare target
    type(cell) :: local
    total = total + local%weight * values(i) * primes(i) + linked
    calls = calls + 1
  end subroutine
  integer function stale()
    !$omp declare target
    stale = undeclared
  end function
  subroutine own_kernel()
    !$omp target map(to: linked)
    call add(1)
    !$omp end target
  end subroutine
end module
EOF
cat >main.f90 <<'EOF'
use fields
implicit none
integer :: calls
common /counts/ calls
!$omp declare target(/counts/)
values = [1, 10, 100]
linked = 1000
!$omp target enter data map(always, to: values)
call own_kernel()
linked = 2000
!$omp target map(to: linked)
call add(2)
total = total + values(3) * primes(calls + 1)
!$omp end target
if (total /= 0) error stop 1
!$omp target update from(total)
if (total /= 1004 + 2060 + 500) error stop 2
end
EOF
ferry-fc "$everywhere" "${shared[@]}" fields.f90 -o libfields.so
ferry-fc "$everywhere" -O2 main.f90 -L. -lfields
right_on_every_device ./a.out

sed 's/call add(2)/total = stale()/' main.f90 >stale.f90
fails ferry-fc --offload-arch=cpu stale.f90 -L. -lfields
prints "fields.f90:25:.*device code uses 'undeclared' of module 'fields'"
