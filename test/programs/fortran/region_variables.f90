! What a region gets of the variables around it.
! FLAGS: -fdo-concurrent-to-openmp=device
module parts
  use iso_c_binding
  use omp_lib
  implicit none
  type grid
    integer :: cells = 8
  contains
    procedure :: extent
  end type
  type point
    real :: x, y
  end type
  integer :: chain = 0
contains
  integer function extent(self)
    class(grid), intent(in) :: self
    extent = self%cells
  end function

  subroutine bound_call_on_host(g)
    class(grid), intent(in) :: g
    real(8), parameter :: weight(3) = [0.25d0, 0.5d0, 0.25d0]
    real(8) :: a(8)
    integer :: i, n
    n = g%extent()
    !$omp target teams distribute parallel do map(from: a)
    do i = 1, n
      a(i) = weight(mod(i, 3) + 1)
    end do
    if (sum(a) /= 2.75d0) error stop 'a named constant'
  end subroutine

  subroutine launch(a)
    real(8) :: a(:), scratch(64)
    integer :: i
    !$omp target teams distribute parallel do private(scratch) depend(inout: chain) nowait
    do i = 1, size(a)
      scratch = 1
      a(i) = a(i) + scratch(1 + mod(i, 64))
    end do
  end subroutine

  subroutine bystander(stamp)
    integer :: stamp
    integer, volatile :: mine(2000)
    mine = stamp
    !$omp taskwait
    if (any(mine /= stamp)) error stop 'a private array was copied back'
  end subroutine

  subroutine strings(text, copy)
    character(*) :: text, copy
    !$omp target firstprivate(copy)
    copy(1:1) = 'z'
    text(2:) = copy
    !$omp end target
    if (text /= 'aze' .or. copy /= 'de') error stop 'strings of assumed length'
  end subroutine

  subroutine absent_items(v, p)
    real(8), optional :: v(:)
    type(point), optional :: p
    logical :: any_present
    !$omp target enter data map(to: v(2:))
    !$omp target update to(v, p%y)
    !$omp target map(v(2:), p) map(from: any_present)
    any_present = present(v) .or. present(p)
    !$omp end target
    !$omp target exit data map(delete: v(2:))
    if (any_present) error stop 'absent arguments'
  end subroutine

  subroutine addresses()
    real(8), target :: a(16)
    real(8), allocatable :: halo(:)
    type(c_ptr) :: p, want
    integer :: n
    p = c_loc(a)
    allocate(halo(0))
    !$omp target enter data map(alloc: a) map(to: halo)
    want = omp_get_mapped_ptr(p, omp_get_default_device())
    !$omp target data use_device_ptr(p)
    if (.not. c_associated(p, want)) error stop 'use_device_ptr'
    !$omp end target data
    !$omp target map(present, alloc: halo) map(from: n)
    n = size(halo)
    !$omp end target
    !$omp target exit data map(delete: a, halo)
    if (n /= 0) error stop 'an empty array'
  end subroutine

  subroutine redirected(v)
    complex(8), allocatable :: v(:, :)
    allocate(v(-2:-1, 4), source=(1d0, 0d0))
    !$omp target data map(v)
    !$omp target data use_device_addr(v)
    !$omp target has_device_addr(v)
    v = v + 1
    !$omp end target
    !$omp end target data
    !$omp end target data
    if (any(v /= 2)) error stop 'use_device_addr of an allocatable argument'
  end subroutine

  subroutine extremes()
    integer :: i, low, high, both, either
    low = huge(low); high = -huge(high); both = -1; either = 0
    do concurrent (i = 1:100) reduce(min: low) reduce(max: high) reduce(iand: both) reduce(ior: either)
      low = min(low, i - 40)
      high = max(high, i - 40)
      both = iand(both, 2 * i + 1)
      either = ior(either, i)
    end do
    if (any([low, high, both, either] /= [-39, 60, 1, 127])) error stop 'reductions of one type'
  end subroutine
end module

use parts
real(8) :: a(2000) = 0
complex(8), allocatable :: grid_values(:, :)
character(3) :: text = 'abc'
character(2) :: copy = 'de'
call bound_call_on_host(grid())
!$omp target data map(a)
do k = 1, 20
  call launch(a)
  call bystander(k)
end do
!$omp end target data
if (any(a /= 20)) error stop 'deferred regions'
call strings(text, copy)
call absent_items()
call addresses()
call redirected(grid_values)
call extremes()
end
