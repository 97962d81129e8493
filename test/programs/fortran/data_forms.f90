! Each way in which Fortran can hold data reaches a kernel and comes back.
module forms
  implicit none
  type :: field
    real, allocatable :: values(:)
    integer :: tag = 0
  end type
  type :: grid
    type(field) :: inner
    integer, pointer :: ids(:) => null()
  end type
  type :: base
    integer :: inherited
    real, allocatable :: weights(:)
  end type
  type, extends(base) :: child
    integer :: own
  end type
  type :: listed
    integer :: n
    real, allocatable :: data(:)
  end type
  !$omp declare mapper(listed :: l) map(l%n, l%data)
  integer :: factor, linked(3)
  real, allocatable :: table(:)
  !$omp declare target(factor, table)
  !$omp declare target link(linked)
contains
  real function looked_up(i)
    !$omp declare target
    integer, intent(in) :: i
    looked_up = factor * table(i) + linked(i)
  end function

  subroutine increment(v, by)
    integer, intent(inout) :: v(:, :)
    integer, intent(in), optional :: by(:)
    integer :: i, j
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, size(v, 2)
      do i = 1, size(v, 1)
        v(i, j) = v(i, j) + 1
        if (present(by)) v(i, j) = v(i, j) + by(j)
      end do
    end do
  end subroutine
end module

program data_forms
  use forms
  implicit none
  integer, target :: m(6, 4), ids(3)
  integer, pointer :: row(:)
  integer :: shared_count, shared_values(2)
  common /block/ shared_count, shared_values
  type(grid) :: g
  type(field), allocatable :: fields(:)
  type(child) :: c
  type(listed) :: l
  character(5) :: words(2)
  real :: r
  integer, allocatable :: cube(:, :, :)

  m = 0
  call increment(m)
  call increment(m(2:6:2, 2:3), [10, 20])
  if (sum(m) /= 24 + 6 + 90 .or. m(6, 3) /= 22) error stop 'strided and optional arguments'
  m = 0
  row => m(5, 4:1:-1)
  !$omp target map(tofrom: row)
  row = [1, 2, 3, 4]
  !$omp end target
  if (any(m(5, :) /= [4, 3, 2, 1]) .or. sum(m) /= 10) error stop 'a pointer with a negative stride'

  allocate(cube(4, 4, 4), source=0)
  !$omp target map(tofrom: cube(2:3, 2, 3))
  cube(2:3, 2, 3) = 1
  !$omp end target
  if (sum(cube) /= 2 .or. cube(3, 2, 3) /= 1) error stop 'a section with single subscripts'

  g%inner%values = [1., 2.]
  ids = 1
  g%ids => ids
  !$omp target map(tofrom: g%inner%values, g%ids)
  g%inner%values(2) = g%inner%values(1) + 5
  g%ids(3) = 9
  !$omp end target
  if (g%inner%values(2) /= 6 .or. ids(3) /= 9) error stop 'components that are named'
  !$omp target
  g%inner%values(1) = 8
  g%inner%tag = 3
  !$omp end target
  if (g%inner%values(1) /= 8 .or. g%inner%tag /= 3) error stop 'nested components, implicitly'

  allocate(fields(200000))
  fields(2)%values = [1., 2., 3.]
  !$omp target map(tofrom: fields)
  fields(1)%tag = int(sum(fields(2)%values))
  fields(2)%values(3) = 0
  !$omp end target
  if (fields(1)%tag /= 6 .or. fields(2)%values(3) /= 0) error stop 'an array of derived type'

  c = child(1, [1., 2.], 2)
  !$omp target map(tofrom: c)
  c%inherited = c%own + 5
  c%weights(2) = 7
  !$omp end target
  if (c%inherited /= 7 .or. c%weights(2) /= 7) error stop 'inherited components'

  l = listed(2, [1., 2.])
  !$omp target map(tofrom: l)
  l%data(l%n) = 4
  l%n = 1
  !$omp end target
  if (l%n /= 1 .or. l%data(2) /= 4) error stop 'an unnamed mapper'

  factor = 3
  table = [1., 2., 4.]
  linked = 100
  !$omp target update to(factor)
  !$omp target map(always, to: table) map(to: linked) map(from: r)
  r = looked_up(3)
  !$omp end target
  if (r /= 112) error stop 'module variables'

  shared_count = 2
  words = ['north', 'south']
  !$omp target map(tofrom: shared_values, words)
  shared_values = shared_count
  words(1) = words(2)(1:2) // 'up'
  !$omp end target
  if (any(shared_values /= 2) .or. words(1) /= 'soup') error stop 'a common block and characters'
end program
