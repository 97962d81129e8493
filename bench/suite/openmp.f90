! The kernels of suite.h. An array (i, j) here is the same memory as [j][i] there.
module suite
  use iso_c_binding, only: int => c_int, long => c_int64_t, double => c_double
  implicit none
  integer, parameter :: bins = 256, pairs_per_batch = 256
  integer(long), parameter :: multiplier = 1220703125, seed = 271828183, mask = 2147483647
contains
  subroutine triad(n, x, y, z) bind(c)
    integer(int), value :: n
    real(double), intent(in) :: x(n), y(n)
    real(double), intent(out) :: z(n)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, n
      z(i) = x(i) + 0.5d0 * y(i)
    end do
  end subroutine

  function dot(n, x, y) bind(c)
    integer(int), value :: n
    real(double), intent(in) :: x(n), y(n)
    real(double) :: dot, total
    integer :: i
    total = 0
    !$omp target teams distribute parallel do reduction(+: total)
    do i = 1, n
      total = total + x(i) * y(i)
    end do
    dot = total
  end function

  subroutine stencil(n, x, z) bind(c)
    integer(int), value :: n
    real(double), intent(in) :: x(n, n)
    real(double), intent(inout) :: z(n, n)
    integer :: i, j
    !$omp target teams distribute parallel do collapse(2)
    do j = 2, n - 1
      do i = 2, n - 1
        z(i, j) = 0.25d0 * (x(i - 1, j) + x(i + 1, j) + x(i, j - 1) + x(i, j + 1))
      end do
    end do
  end subroutine

  subroutine matmul(n, x, y, z) bind(c)
    integer(int), value :: n
    real(double), intent(in) :: x(n, n), y(n, n)
    real(double), intent(out) :: z(n, n)
    real(double) :: total
    integer :: i, j, k
    !$omp target teams distribute parallel do collapse(2) private(total)
    do i = 1, n
      do j = 1, n
        total = 0
        do k = 1, n
          total = total + x(k, i) * y(j, k)
        end do
        z(j, i) = total
      end do
    end do
  end subroutine

  subroutine nested_matvec(n, x, y, z) bind(c)
    integer(int), value :: n
    real(double), intent(in) :: x(n, n), y(n)
    real(double), intent(out) :: z(n)
    real(double) :: total
    integer :: row, column
    !$omp target teams distribute private(total)
    do row = 1, n
      total = 0
      !$omp parallel do reduction(+: total)
      do column = 1, n
        total = total + x(column, row) * y(column)
      end do
      z(row) = total
    end do
  end subroutine

  subroutine histogram(n, x, counts) bind(c)
    integer(int), value :: n
    real(double), intent(in) :: x(n)
    integer(long), intent(inout) :: counts(bins)
    integer :: i, bin
    !$omp target teams distribute parallel do reduction(+: counts) private(bin)
    do i = 1, n
      bin = x(i) + 1
      counts(bin) = counts(bin) + 1
    end do
  end subroutine

  subroutine daxpy_entry(n, a, x, y) bind(c, name='daxpy')
    integer(int), value :: n
    real(double), value :: a
    real(double), intent(in) :: x(n)
    real(double), intent(inout) :: y(n)
    call daxpy(a, x, y)
  end subroutine

  ! Takes descriptors, as most application code does.
  subroutine daxpy(a, x, y)
    real(double), intent(in) :: a
    real(double), intent(in), contiguous :: x(:)
    real(double), intent(inout), contiguous :: y(:)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, size(y)
      y(i) = y(i) + a * x(i)
    end do
  end subroutine

  subroutine spmv(rows, entries, starts, columns, values, x, y) bind(c)
    integer(int), value :: rows, entries
    integer(int), intent(in) :: starts(rows + 1), columns(0:entries - 1)
    real(double), intent(in) :: values(0:entries - 1), x(0:rows - 1)
    real(double), intent(out) :: y(rows)
    real(double) :: total
    integer :: row, k
    !$omp target teams distribute parallel do private(total)
    do row = 1, rows
      total = 0
      do k = starts(row), starts(row + 1) - 1
        total = total + values(k) * x(columns(k))
      end do
      y(row) = total
    end do
  end subroutine

  ! Relaxes f towards the equilibrium of a direction along which the velocity is `along`.
  pure real(double) function relax(f, omega, weight, along, base)
    !$omp declare target
    real(double), intent(in) :: f, omega, weight, along, base
    relax = f + omega * (weight * (base + along * (3 + 4.5d0 * along)) - f)
  end function

  subroutine lattice_boltzmann(n, omega, from, to) bind(c)
    integer(int), value :: n
    real(double), value :: omega
    real(double), intent(in) :: from(n, n, 0:8)
    real(double), intent(out) :: to(n, n, 0:8)
    real(double) :: f0, f1, f2, f3, f4, f5, f6, f7, f8, density, inverse, u, v, base, axis, diagonal
    integer :: i, j, west, east, south, north
    !$omp target teams distribute parallel do collapse(2) private(west, east, south, north) &
    !$omp private(f0, f1, f2, f3, f4, f5, f6, f7, f8, density, inverse, u, v, base, axis, diagonal)
    do j = 1, n
      do i = 1, n
        west = merge(n, i - 1, i == 1); east = merge(1, i + 1, i == n)
        south = merge(n, j - 1, j == 1); north = merge(1, j + 1, j == n)
        f0 = from(i, j, 0); f1 = from(west, j, 1); f2 = from(i, south, 2)
        f3 = from(east, j, 3); f4 = from(i, north, 4)
        f5 = from(west, south, 5); f6 = from(east, south, 6)
        f7 = from(east, north, 7); f8 = from(west, north, 8)
        density = f0 + f1 + f2 + f3 + f4 + f5 + f6 + f7 + f8
        inverse = 1 / density
        u = (f1 + f5 + f8 - f3 - f6 - f7) * inverse
        v = (f2 + f5 + f6 - f4 - f7 - f8) * inverse
        base = 1 - 1.5d0 * (u * u + v * v)
        axis = density * (1d0 / 9); diagonal = density * (1d0 / 36)
        to(i, j, 0) = relax(f0, omega, 4 * axis, 0d0, base)
        to(i, j, 1) = relax(f1, omega, axis, u, base)
        to(i, j, 2) = relax(f2, omega, axis, v, base)
        to(i, j, 3) = relax(f3, omega, axis, -u, base)
        to(i, j, 4) = relax(f4, omega, axis, -v, base)
        to(i, j, 5) = relax(f5, omega, diagonal, u + v, base)
        to(i, j, 6) = relax(f6, omega, diagonal, v - u, base)
        to(i, j, 7) = relax(f7, omega, diagonal, -u - v, base)
        to(i, j, 8) = relax(f8, omega, diagonal, u - v, base)
      end do
    end do
  end subroutine

  subroutine monte_carlo(batches, sums) bind(c)
    integer(int), value :: batches
    real(double), intent(out) :: sums(3)
    real(double) :: sum_x, sum_y, accepted, x, y, square, factor
    integer(long) :: state, power
    integer :: batch, skip, pair
    sum_x = 0; sum_y = 0; accepted = 0
    !$omp target teams distribute parallel do reduction(+: sum_x, sum_y, accepted) &
    !$omp private(state, power, skip, x, y, square, factor)
    do batch = 0, batches - 1
      ! Skips to this batch's place in the one sequence.
      state = seed; power = multiplier; skip = batch * 2 * pairs_per_batch
      do while (skip > 0)
        if (btest(skip, 0)) state = iand(state * power, mask)
        power = iand(power * power, mask)
        skip = shiftr(skip, 1)
      end do
      do pair = 1, pairs_per_batch
        state = iand(state * multiplier, mask)
        x = state * 2d0**(-30) - 1
        state = iand(state * multiplier, mask)
        y = state * 2d0**(-30) - 1
        square = x * x + y * y
        if (square > 1) cycle
        factor = sqrt(-2 * log(square) / square)
        sum_x = sum_x + x * factor; sum_y = sum_y + y * factor; accepted = accepted + 1
      end do
    end do
    sums = [sum_x, sum_y, accepted]
  end subroutine
end module
