#!/usr/bin/env bash
# A device procedure finds the dynamic type of a mapped component, even one that extends a type in a
# file that it never saw, and that a third file with no directive allocated. They may be a library's.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >shapes.f90 <<'EOF'
module shapes
  type shape
  contains
    procedure :: area
  end type
  type, extends(shape) :: square
    integer :: side = 3
  end type
  type holder
    class(shape), allocatable :: one, many(:)
  end type
contains
  integer function area(self)
    !$omp declare target
    class(shape), intent(in) :: self
    area = 0
  end function
  subroutine measure(h, results)
    !$omp declare target
    type(holder), intent(in) :: h
    integer, intent(out) :: results(4)
    results = [h%one%area(), 0, 0, 0]
    if (extends_type_of(h%one, h%many) .and. .not. extends_type_of(h%many, h%one)) results(4) = 1
    if (same_type_as(h%one, h%many) .or. .not. same_type_as(h%many, square())) results(4) = 2
    select type (s => h%one)
    class is (square)
      results(2) = s%side
    end select
    select type (s => h%many(2))
    type is (square)
      results(3) = s%side
    end select
  end subroutine
end module
EOF
cat >frames.f90 <<'EOF'
module frames
  use shapes
  type, extends(square) :: frame
    integer :: hole = 2
  contains
    procedure :: area => frame_area
  end type
contains
  integer function frame_area(self)
    !$omp declare target
    class(frame), intent(in) :: self
    frame_area = self%side**2 - self%hole**2
  end function
end module
EOF
cat >make.f90 <<'EOF'
subroutine make(h)
  use frames
  type(holder) :: h
  allocate (frame :: h%one)
  allocate (square :: h%many(2))
end subroutine
EOF
cat >main.f90 <<'EOF'
use shapes
type(holder) :: h
integer :: results(4)
call make(h)
!$omp target map(to: h)
call measure(h, results)
!$omp end target
print '(4i2)', results
end
EOF
finds_the_types() {
  for device in cpu sim:h100 sim:mi300x; do
    FERRY_DEVICES=$device OMP_TARGET_OFFLOAD=mandatory LD_LIBRARY_PATH=. succeeds ./a.out
    prints '^ 5 3 3 1$'
  done
}
build=(ferry-fc -O2 '--offload-arch=cpu,sim,gfx942')
succeeds "${build[@]}" shapes.f90 frames.f90 make.f90 main.f90
finds_the_types

succeeds "${build[@]}" -fPIC -shared shapes.f90 frames.f90 make.f90 -o libshapes.so
succeeds "${build[@]}" main.f90 -L. -lshapes
finds_the_types

# A library's kernel is given a type that only the program has.
cat >sides.f90 <<'EOF'
integer function side_of(h) result(side)
  use shapes
  type(holder) :: h
  !$omp target map(to: h) map(from: side)
  side = merge(10, 0, extends_type_of(h%one, h%many))
  select type (s => h%one)
  class is (square)
    side = side + s%side
  end select
  !$omp end target
end function
EOF
cat >asks.f90 <<'EOF'
use shapes
type(holder) :: h
integer :: side_of
call make(h)
print '(i0)', side_of(h)
end
EOF
succeeds "${build[@]}" -fPIC -shared shapes.f90 sides.f90 -o libsides.so
succeeds "${build[@]}" frames.f90 make.f90 asks.f90 -L. -lsides
FERRY_DEVICES=cpu LD_LIBRARY_PATH=. succeeds ./a.out
prints '^13$'
FERRY_DEVICES=sim:h100 LD_LIBRARY_PATH=. fails ./a.out
prints 'sides.f90:.*host pointer dereferenced'
