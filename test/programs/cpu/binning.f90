! Reals become subscripts as on the host: whatever the array's bounds, and however wild the value.
! ARCHS: cpu
! DEVICES: cpu
! ENV: OMP_NUM_THREADS=3
program binning
  use, intrinsic :: ieee_arithmetic
  implicit none
  integer, parameter :: most = 100003, sizes(*) = [1, 8, 15, 16, 25, most]
  real(8) :: x(most), wild(8)
  integer :: i, k

  wild = [ieee_value(1d0, ieee_quiet_nan), 1d30, -1d30, 2d0**31, -2d0**31, 2d0**31 - 200, &
          ieee_value(1d0, ieee_positive_inf), -0.5d0]
  x = [(mod(i / 2 * 7, 41) * 0.5d0 - 10, i = 1, most)]
  do k = 1, size(sizes)
    call own_bounds(x(:sizes(k)), -10)
  end do
  call own_bounds(x(::3), -12)
  x(::3) = [(wild(mod(i, 8) + 1), i = 1, size(x(::3)))]
  do k = 1, size(sizes)
    call saturated(sizes(k), x, real(x))
  end do
contains
  subroutine own_bounds(x, first)
    real(8) :: x(:)
    integer :: first, i, counts(first:10), wanted(first:10)
    real(8) :: weights(first:10), picked(size(x))
    counts = 0; wanted = 0
    weights = [(3 * i, i = first, 10)]
    !$omp target teams distribute parallel do reduction(+: counts)
    do i = 1, size(x)
      counts(int(x(i))) = counts(int(x(i))) + i / 100 + 1
    end do
    !$omp target teams distribute parallel do
    do i = 1, size(x)
      picked(i) = weights(int(x(i)))
    end do
    do i = 1, size(x)
      wanted(int(x(i))) = wanted(int(x(i))) + i / 100 + 1
    end do
    if (any(counts /= wanted)) error stop 'an array with bounds of its own'
    if (any(picked /= 3 * int(x))) error stop 'reading such an array'
  end subroutine

  ! The top bits of each integer pick its bin.
  subroutine saturated(n, x, narrow)
    integer :: n, i, j, k, counts(0:15, 0:15), wanted(0:15, 0:15), whole(n)
    real(8) :: x(n)
    real(4) :: narrow(n)
    counts = 0; wanted = 0
    !$omp target teams distribute parallel do reduction(+: counts) private(j, k)
    do i = 1, n
      j = shiftr(int(x(i)), 28)
      k = shiftr(int(narrow(i)), 28)
      counts(j, k) = counts(j, k) + 1
    end do
    !$omp target teams distribute parallel do
    do i = 1, n
      whole(i) = ieor(int(x(i)), shiftr(int(narrow(i)), 1))
    end do
    do i = 1, n
      j = shiftr(int(x(i)), 28)
      k = shiftr(int(narrow(i)), 28)
      wanted(j, k) = wanted(j, k) + 1
    end do
    if (any(counts /= wanted)) error stop 'saturated subscripts'
    if (any(whole /= ieor(int(x), shiftr(int(narrow), 1)))) error stop 'saturated values'
  end subroutine
end program
