! Each kind of statement in a `workdistribute` construct gives its serial result.
! FLAGS: -fopenmp-version=60 -O1 -w
program workdistribute_statements
  implicit none
  integer, parameter :: n = 300
  real(8) :: a(0:n - 1), b(n), m(7, 5), mt(5, 7), p(7, 7), expected(n), total, largest
  real(8), allocatable :: c(:)
  integer :: i, k

  a = [(i, i = 1, n)]
  allocate(c(-3:n - 4))
  !$omp target teams workdistribute map(always, tofrom: b) map(tofrom: total)
  b = 2 * a + abs(a)**2
  c = b - a
  total = dot_product(c, a)
  k = 3
  c = c / k
  !$omp end target teams workdistribute
  if (any(b /= 2 * a + a**2) .or. any(c /= (b - a) / 3)) error stop 'statements in order'
  if (total /= dot_product(b - a, a)) error stop 'a reduction'

  expected = b
  expected(2:n - 1) = expected(:n - 2) + expected(3:)
  call smooth(b, n)
  if (any(b /= expected)) error stop 'overlapping sections'
  expected(1::2) = -expected(1::2) + expected(1)
  call negate(b(1::2))
  if (any(b /= expected)) error stop 'a strided assumed-shape array'

  m = reshape(a(:34), shape(m))
  !$omp target teams workdistribute
  mt = transpose(m)
  p = matmul(m, mt) + 1
  p(2:6:2, :) = 0
  !$omp end target teams workdistribute
  if (any(p(1::2, :) /= matmul(m(1::2, :), transpose(m)) + 1) .or. any(p(2:6:2, :) /= 0)) &
    error stop 'matrices'

  !$omp target teams workdistribute map(from: largest)
  a = min(a, 100d0)
  largest = maxval(a)
  b = a / largest
  !$omp end target teams workdistribute
  if (largest /= 100 .or. any(b /= a / 100)) error stop 'statements for one thread'
contains
  subroutine smooth(u, last)
    integer, intent(in) :: last
    real(8), intent(inout) :: u(last)
    !$omp target teams workdistribute
    u(2:last - 1) = u(:last - 2) + u(3:)
    !$omp end target teams workdistribute
  end subroutine

  subroutine negate(u)
    real(8), intent(inout) :: u(:)
    !$omp target teams workdistribute
    u = -u + u(1)
    !$omp end target teams workdistribute
  end subroutine
end program
