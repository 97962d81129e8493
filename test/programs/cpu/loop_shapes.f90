! Flang's loops give their serial result on cpu: strided and contiguous arrays, collapse, ordered.
! ARCHS: cpu
! DEVICES: cpu
! ENV: OMP_NUM_THREADS=3
program loop_shapes
  implicit none
  real(8) :: x(301, 301), z(301, 301)
  integer :: i, j
  x = reshape([(mod(i, 13), i = 1, size(x))], shape(x))
  z = 0
  call add(x, z)
  if (any(z /= x)) error stop 'contiguous arrays'
  !$omp target data map(to: x) map(z)
  call add(x(1::2, :), z(1::2, :))
  !$omp end target data
  if (any(z(1::2, :) /= 2 * x(1::2, :)) .or. any(z(2::2, :) /= x(2::2, :))) error stop 'strided'
  call reduce()
  call last_value()
  call huge_to_integer()
  call real_subscripts()
  call ragged_rows()
  call in_order()
contains
  subroutine add(from, to)
    real(8) :: from(:, :), to(:, :)
    !$omp target teams distribute parallel do collapse(2)
    do j = size(to, 2), 1, -1
      do i = 1, size(to, 1)
        to(i, j) = to(i, j) + from(i, j)
      end do
    end do
  end subroutine

  subroutine reduce()
    real(8) :: total, most
    integer :: counts(0:12)
    total = 0; most = -1; counts = 0
    !$omp target teams distribute parallel do collapse(2) reduction(+: total, counts) &
    !$omp reduction(max: most)
    do j = 1, 301
      do i = 1, 301
        total = total + x(i, j)
        most = max(most, x(i, j))
        counts(int(x(i, j))) = counts(int(x(i, j))) + 1
      end do
    end do
    if (total /= sum(x) .or. most /= 12 .or. counts(5) /= count(x == 5)) error stop 'reductions'
  end subroutine

  subroutine last_value()
    real(8) :: last
    !$omp target parallel do simd lastprivate(last) map(last)
    do i = 1, 288
      last = x(i, 2) + i
      z(i, 1) = last
    end do
    if (last /= x(288, 2) + 288 .or. z(17, 1) /= x(17, 2) + 17) error stop 'lastprivate'
  end subroutine

  subroutine huge_to_integer()
    integer :: counts(0:12), bin
    counts = 0
    x(1:2, 1) = [1d30, -1d30]
    !$omp target teams distribute parallel do reduction(+: counts) private(bin)
    do i = 1, 12
      bin = max(0, min(int(x(i, 1)), 12))
      counts(bin) = counts(bin) + 1
    end do
    if (counts(0) /= 1 .or. counts(12) /= 2 .or. counts(5) /= 1) error stop 'saturation'
  end subroutine

  subroutine real_subscripts()
    use ieee_arithmetic
    integer :: counts(-2:2), expected(-2:2)
    real(8) :: values(6)
    values = [-2.9d0, -0.5d0, 0.5d0, 1d0, 2.9d0, ieee_value(0d0, ieee_quiet_nan)]
    counts = 0
    !$omp target teams distribute parallel do reduction(+: counts)
    do i = 1, 6
      counts(int(values(i))) = counts(int(values(i))) + 1
    end do
    expected = [1, 0, 3, 1, 1]
    if (any(counts /= expected)) error stop 'real subscripts'
  end subroutine

  ! Rows of 0 to 4 entries.
  subroutine ragged_rows()
    integer :: starts(101), sums(100)
    starts = [(1 + sum([(mod(j, 5), j = 1, i - 1)]), i = 1, 101)]
    !$omp target teams distribute parallel do map(from: sums)
    do i = 1, 100
      sums(i) = 0
      do j = starts(i), starts(i + 1) - 1
        sums(i) = 3 * sums(i) + int(x(j, 2))
      end do
    end do
    do i = 1, 100
      if (sums(i) /= sum([(3**(starts(i + 1) - 1 - j) * int(x(j, 2)), &
                           j = starts(i), starts(i + 1) - 1)])) error stop 'ragged rows'
    end do
  end subroutine

  subroutine in_order()
    integer :: next, seen(100)
    next = 0
    !$omp target parallel do ordered num_threads(4) map(next, seen)
    do i = 1, 100
      !$omp ordered
      next = next + 1
      seen(next) = i
      !$omp end ordered
    end do
    if (any(seen /= [(i, i = 1, 100)])) error stop 'ordered'
  end subroutine
end program
