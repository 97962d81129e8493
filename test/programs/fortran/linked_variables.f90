! Only a device procedure uses these `link` variables, whichever directive has mapped them.
module linked
  implicit none
  type grid
    integer :: size = 0
    integer, allocatable :: cells(:)
  end type
  integer, allocatable :: owned(:)
  integer :: fixed(4)
  type(grid) :: record
  !$omp declare target link(owned, fixed, record)
contains
  integer function element(which)
    !$omp declare target
    integer, intent(in) :: which
    select case (which)
    case (1)
      element = owned(3) + 100 * ubound(owned, 1)
    case (2)
      element = fixed(3)
    case default
      element = record%cells(3)
    end select
  end function

  integer function on_device(which) result(value)
    integer, intent(in) :: which
    !$omp target map(from: value)
    value = element(which)
    !$omp end target
  end function
end module

program linked_variables
  use linked
  implicit none
  integer :: seen(3)

  call fill(4, 10)
  !$omp target enter data map(to: owned, fixed, record)
  if (any([on_device(1), on_device(2), on_device(3)] /= [413, 23, 33])) error stop 1
  !$omp target exit data map(release: owned, fixed, record)

  call fill(5, 20)
  !$omp target data map(to: owned(2:3), fixed(2:3), record%cells(2:3))
  if (any([on_device(1), on_device(2), on_device(3)] /= [523, 43, 63])) error stop 2
  !$omp end target data

  call fill(6, 30)
  !$omp target map(to: owned(3:4), fixed(3:4), record%cells(3:4)) map(from: seen)
  seen = [element(1), element(2), element(3)]
  !$omp end target
  if (any(seen /= [633, 63, 93])) error stop 3

  call fill(7, 40)
  !$omp target enter data map(to: owned(3:5))
  !$omp target enter data map(to: owned(3:5))
  !$omp target exit data map(release: owned(3:5))
  if (on_device(1) /= 743) error stop 4
  !$omp target exit data map(delete: owned(3:5))
contains
  subroutine fill(count, base)
    integer, intent(in) :: count, base
    integer :: i
    owned = [(base + i, i = 1, count)]
    fixed = [(2 * base + i, i = 1, 4)]
    record%cells = [(3 * base + i, i = 1, count)]
  end subroutine
end program
