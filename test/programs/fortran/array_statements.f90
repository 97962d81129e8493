! Array assignment, allocation and temporaries inside kernels.
! FLAGS: -O0
module arrays
  implicit none
  type :: point
    integer :: id = 7
    real :: at(3) = 0
  end type
  type :: bag
    integer, allocatable :: items(:)
  end type
contains
  function doubled(v) result(w)
    !$omp declare target
    integer, intent(in) :: v(:)
    integer :: w(size(v)), scratch(size(v))
    scratch = v
    w = scratch + v
  end function

  subroutine add_one(v, n)
    !$omp declare target
    integer, intent(in) :: n
    integer, intent(inout) :: v(n)
    v = v + 1
  end subroutine

  logical function allocation_works(n)
    !$omp declare target
    integer, intent(in) :: n
    integer, allocatable :: a(:), b(:), m(:, :)
    integer, pointer :: p(:)
    type(point), allocatable :: points(:)
    type(bag) :: first, second
    integer :: i, status
    a = [(i, i = 1, n)]
    a = [a, a(n:1:-1)]
    allocate(b, source=a)
    allocate(b(2), stat=status)
    allocation_works = status /= 0 .and. size(b) == 2 * n .and. b(n + 2) == n - 1
    call move_alloc(b, a)
    allocate(m(0:1, n), p(n), points(2))
    m = 3
    p = 5
    first%items = a
    second = first
    first%items = 0
    allocation_works = allocation_works .and. .not. allocated(b) .and. sum(m) == 6 * n &
      .and. sum(p) == 5 * n .and. points(2)%id == 7 .and. second%items(n) == n
    deallocate(p)
  end function
end module

program array_statements
  use arrays
  implicit none
  integer, parameter :: n = 8
  integer :: i, v(n), m(n, n), expected(n, n)
  real(8), allocatable :: y(:)
  type(point), allocatable :: points(:)
  logical :: ok

  allocate(y(n))
  !$omp target map(from: v, y)
  v = 4
  y = 1.5d0
  y = 2 * y
  !$omp end target
  if (any(v /= 4) .or. any(y /= 3)) error stop 'scalar and allocatable assignment'

  m = reshape([(i, i = 1, n * n)], [n, n])
  expected = m
  call shuffle(expected)
  !$omp target map(tofrom: m)
  call shuffle(m)
  !$omp end target
  if (any(m /= expected)) error stop 'overlapping sections'

  m = 1
  !$omp target teams distribute parallel do map(tofrom: m)
  do i = 1, n
    m(:i, i) = doubled(m(:i, i))
  end do
  if (sum(m) /= n * n + n * (n + 1) / 2) error stop 'automatic arrays'

  m = 0
  !$omp target teams distribute parallel do map(tofrom: m)
  do i = 1, n
    call add_one(m(i, 1:n:2), n / 2)
  end do
  if (any(m(:, 1::2) /= 1) .or. any(m(:, 2::2) /= 0)) error stop 'copy-in and copy-out'

  points = [(point(i, real(i)), i = 1, n)]
  !$omp target map(tofrom: points)
  points(2:) = points(:n - 1)
  points(1) = point()
  !$omp end target
  if (any(points%id /= [7, (i, i = 1, n - 1)])) error stop 'arrays of derived type'

  !$omp target map(from: ok)
  ok = allocation_works(n)
  !$omp end target
  if (.not. ok) error stop 'allocate'
contains
  subroutine shuffle(a)
    !$omp declare target
    integer, intent(inout) :: a(:, :)
    integer :: j
    a(2:, 1) = a(:n - 1, 1)
    a(:n - 1, 2) = a(2:, 2)
    a(:, 3) = a(n:1:-1, 3)
    a(4, :) = a(:, 4)
    a(2:, 2:) = a(:n - 1, :n - 1)
    where (a > 40) a = -a
    forall (j = 1:n) a(j, n) = a(n + 1 - j, n)
  end subroutine
end program
