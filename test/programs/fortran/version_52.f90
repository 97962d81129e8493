! With no version flag, OpenMP 5.2's spellings work beside 5.1's.
module factors
  implicit none
  integer :: scale = 2, shift = 1
  !$omp declare target enter(scale)
  !$omp declare target to(shift)
contains
  integer function scaled(x)
    integer, intent(in) :: x
    !$omp declare target enter(scaled)
    scaled = scale * x + shift
  end function
end module

program version_52
  use factors
  use omp_lib
  implicit none
  integer, parameter :: n = 12
  integer :: values(2), paths(n, n), i, j, at
  integer(omp_depend_kind) :: dependence

  values = 1
  !$omp target enter data map(values)
  values(1) = 5
  !$omp target map(to, always: values)
  values(2) = scaled(values(1))
  !$omp end target
  if (values(2) /= 1) error stop 1
  !$omp target exit data map(present: values)
  if (values(2) /= 11) error stop 2

  paths = 1
  !$omp target parallel do ordered(2) schedule(static, 1) num_threads(4)
  do j = 2, n
    do i = 2, n
      !$omp ordered doacross(sink: j - 1, i) doacross(sink: j, i - 1)
      paths(i, j) = paths(i - 1, j) + paths(i, j - 1)
      !$omp ordered doacross(source:)
    end do
  end do
  if (paths(n, n) /= 705432) error stop 3

  !$omp parallel do ordered(1) lastprivate(i)
  do 10 i = 2, n
    !$omp ordered depend(sink: i - 1)
    paths(i, 1) = paths(i - 1, 1) + 1
    !$omp ordered doacross(source: omp_cur_iteration)
10 continue
  if (paths(n, 1) /= n .or. i /= n + 1) error stop 4

  at = 0
  !$omp metadirective when(user={condition(n < 0)}: simd) otherwise(target simd linear(at: step(2)))
  do i = 1, n
    at = at + 2
  end do
  if (at /= 2 * n) error stop 5

  !$omp depobj(dependence) depend(in: at)
  !$omp depobj(dependence) destroy(dependence)
end program
