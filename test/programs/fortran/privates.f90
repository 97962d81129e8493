! Private and firstprivate arrays, array reductions, sections and complex atomics.
program privates
  implicit none
  integer, parameter :: n = 500
  integer :: i, small(4), scratch(3), out(n), counts(4), first, second
  integer, allocatable :: large(:), histogram(:)
  complex(8) :: z

  small = [1, 2, 3, 4]
  large = [(i, i = 1, 1000)]
  !$omp target teams distribute parallel do firstprivate(small, large) map(from: out)
  do i = 1, n
    out(i) = small(mod(i, 4) + 1) + large(2 * i)
  end do
  if (any(out /= [(mod(i, 4) + 1 + 2 * i, i = 1, n)])) error stop 'firstprivate, only read'

  !$omp target teams distribute parallel do firstprivate(small) private(scratch) map(from: out)
  do i = 1, n
    scratch = i
    small(1) = sum(scratch)
    out(i) = sum(small)
  end do
  if (any(out /= [(3 * i + 9, i = 1, n)]) .or. small(1) /= 1) error stop 'firstprivate, written'

  !$omp target firstprivate(large) private(scratch) map(from: first)
  scratch = 5
  large(1:3) = scratch
  first = sum(large(:4))
  !$omp end target
  if (first /= 19 .or. large(1) /= 1) error stop 'firstprivate on target'

  counts = 1
  allocate(histogram(0:9), source=0)
  !$omp target teams distribute parallel do reduction(+: counts, histogram)
  do i = 1, n
    counts(mod(i, 4) + 1) = counts(mod(i, 4) + 1) + 1
    histogram(mod(i, 10)) = histogram(mod(i, 10)) + 1
  end do
  if (any(counts /= 126) .or. any(histogram /= 50)) error stop 'array reductions'

  call add_rows(histogram(1:4))
  if (any(histogram(1:4) /= 50 + n * [1, 2, 3, 4])) error stop 'a whole-array update'

  z = 0
  !$omp target parallel map(tofrom: z) map(from: first, second)
  !$omp sections
  !$omp section
  first = 1
  !$omp section
  second = 2
  !$omp end sections
  !$omp do
  do i = 1, n
    !$omp atomic
    z = z + (1d0, 2d0)
  end do
  !$omp end target parallel
  if (first /= 1 .or. second /= 2) error stop 'sections'
  if (z /= cmplx(n, 2 * n, 8)) error stop 'a complex atomic'

  !$omp target teams distribute parallel do simd lastprivate(first)
  do i = 1, n
    first = i
  end do
  if (first /= n) error stop 'lastprivate'

  call set_mapped_scalar()
  if (second /= 3) error stop 'a mapped scalar inside target data'
contains
  subroutine set_mapped_scalar()
    !$omp target data map(tofrom: second)
    !$omp target map(tofrom: second)
    second = 3
    !$omp end target
    if (second < 0) error stop
    !$omp end target data
  end subroutine

  subroutine add_rows(sums)
    integer, intent(inout) :: sums(:)
    !$omp target teams distribute parallel do reduction(+: sums)
    do i = 1, n
      sums = sums + small
    end do
  end subroutine
end program
