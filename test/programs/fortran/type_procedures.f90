! Final procedures, defined assignment, output statuses and large automatic arrays in a kernel.
! FLAGS: -O0
! FLAGS: -O2
module things
  implicit none
  integer :: history = 0
  !$omp declare target(history)
  type handle
    integer :: id = 0
  contains
    final :: close_handle
  end type
  type, extends(handle) :: pair
    type(handle), allocatable :: other
  contains
    final :: close_pair
  end type
  type counter
    integer :: copies = 0
  contains
    procedure :: copy_counter
    generic :: assignment(=) => copy_counter
  end type
  type box
    type(counter) :: counters(2)
    integer, allocatable :: payload(:)
  end type
contains
  impure elemental subroutine close_handle(self)
    type(handle), intent(inout) :: self
    history = 10 * history + self%id
  end subroutine

  subroutine close_pair(self)
    type(pair), intent(inout) :: self
    history = 10 * history + 9
  end subroutine

  elemental subroutine copy_counter(to, from)
    class(counter), intent(inout) :: to
    type(counter), intent(in) :: from
    to%copies = from%copies + 1
  end subroutine

  subroutine lives_and_ends()
    type(pair) :: p
    p%id = 1
    allocate(p%other)
    p%other%id = 2
  end subroutine

  integer function copied()
    type(box) :: a, b
    a%payload = [10, 20]
    b = a
    a = b
    copied = sum(a%counters%copies) + sum(a%payload)
  end function

  real(8) function prefix_sum(n)
    integer :: n, j
    real(8) :: w(n)
    w = 1
    do j = 2, n
      w(j) = w(j - 1) + w(j)
    end do
    prefix_sum = w(n)
  end function
end module

use things
integer :: total, good, bad, n
real(8) :: sums(4)
character(8) :: message = ''
!$omp target map(from: total)
call lives_and_ends()
total = copied()
!$omp end target
!$omp target update from(history)
if (history /= 921) error stop 'final procedures'
if (total /= 34) error stop 'defined assignment'

!$omp target map(from: good, bad) map(message)
write (*, '(i3)', iostat=good) 1
write (5, '(f3.1)', iostat=bad, iomsg=message) 1.5
!$omp end target
if (good /= 0 .or. bad == 0 .or. message == '') error stop 'iostat'

n = 100000 + command_argument_count()
!$omp target teams distribute parallel do map(from: sums)
do i = 1, 4
  sums(i) = prefix_sum(merge(n, 10, i > 2))
end do
if (any(sums /= [10, 10, n, n])) error stop 'automatic arrays'
end
