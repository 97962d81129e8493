#!/usr/bin/env bash
# A kernel sees the pointers that another file's kernels, or another binary's, have set in a module.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/libraries/libraries.bash
source "$FERRY_SOURCE/test/compiler/libraries/libraries.bash"

cat >shapes.f90 <<'EOF'
module shapes
  implicit none
  type shape
  contains
    procedure :: sides
  end type
  type, extends(shape) :: square
    integer :: corners = 4
  contains
    procedure :: sides => square_sides
  end type
  type, extends(shape) :: circle
    real :: radius = 1
  end type
  class(shape), pointer :: chosen
  type(square), target :: a_square
  type(circle), target :: a_circle
  integer, pointer :: row(:)
  integer, target :: table(2, 2) = reshape([1, 2, 3, 4], [2, 2])
  !$omp declare target(chosen, a_square, a_circle, row, table)
contains
  integer function sides(self)
    !$omp declare target
    class(shape), intent(in) :: self
    sides = 1
  end function
  integer function square_sides(self)
    !$omp declare target
    class(square), intent(in) :: self
    square_sides = self%corners
  end function
  subroutine choose(given)
    !$omp declare target
    class(shape), target :: given
    chosen => given
  end subroutine
  subroutine start()
    !$omp target
    call choose(a_square)
    row => table(1, :)
    !$omp end target
  end subroutine
  integer function report()
    !$omp target map(from: report)
    report = 10 * sum(row) + chosen%sides()
    select type (chosen)
    type is (circle)
      report = report + 100
    end select
    !$omp end target
  end function
end module
EOF
cat >main.f90 <<'EOF'
use shapes
implicit none
integer :: seen
call start()
if (report() /= 44) error stop 1
!$omp target map(from: seen)
seen = 10 * sum(row) + chosen%sides()
select type (chosen)
type is (square)
  seen = seen + 200
end select
chosen => a_circle
row => table(2, :)
!$omp end target
if (seen /= 244) error stop 2
if (report() /= 161) error stop 3
end
EOF
ferry-fc "$everywhere" -O2 shapes.f90 main.f90
right_on_every_device ./a.out

ferry-fc "$everywhere" "${shared[@]}" shapes.f90 -o libshapes.so
ferry-fc "$everywhere" -O2 main.f90 -L. -lshapes
right_on_every_device ./a.out
