! The second group of suite.h.
module applications
  use iso_c_binding, only: int32 => c_int, double => c_double
  use omp_lib
  implicit none
  integer, parameter :: modes = 64, cells = 4096, block = 256, tile = 16
contains
  pure real(double) function rate(t, p)
    !$omp declare target
    real(double), intent(in) :: t, p
    rate = t**1.5d0 * exp(-2 / t) + log(p + t)
  end function

  pure real(double) function limited_slope(u) result(slope)
    !$omp declare target
    real(double), intent(in) :: u(5)
    real(double) :: d(4)
    integer :: k, steepest
    do k = 1, 4
      d(k) = u(k + 1) - u(k)
    end do
    steepest = 1
    do k = 2, 4
      if (abs(d(k)) > abs(d(steepest))) steepest = k
    end do
    slope = 0
    do k = 1, 4
      slope = slope + d(k) / (1 + abs(d(k) - d(steepest)))
    end do
  end function

  subroutine reaction_rates(n, x, y, z) bind(c)
    integer(int32), value :: n
    real(double), intent(in) :: x(n), y(n)
    real(double), intent(out) :: z(n)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, n
      z(i) = rate(x(i), y(i))
    end do
  end subroutine

  subroutine structure_factor(n, x, y, z) bind(c)
    integer(int32), value :: n
    real(double), intent(in) :: x(n), y(modes)
    real(double), intent(out) :: z(n)
    real(double) :: re, im
    integer :: i, k
    !$omp target teams distribute parallel do private(re, im)
    do i = 1, n
      re = 0
      im = 0
      do k = 1, modes
        re = re + cos(x(i) * y(k))
        im = im + sin(x(i) * y(k))
      end do
      z(i) = re * re + im * im
    end do
  end subroutine

  subroutine reconstruct(n, x, z) bind(c)
    integer(int32), value :: n
    real(double), intent(in) :: x(n + 4)
    real(double), intent(out) :: z(n)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, n
      z(i) = limited_slope(x(i))
    end do
  end subroutine

  subroutine deposit(n, x, y, z) bind(c)
    integer(int32), value :: n
    real(double), intent(in) :: x(n), y(n)
    real(double), intent(inout) :: z(0:cells - 1)
    integer :: i, cell
    !$omp target teams distribute parallel do private(cell)
    do i = 1, n
      cell = mod(int(x(i) * 1000), cells)
      !$omp atomic update
      z(cell) = z(cell) + y(i)
    end do
  end subroutine

  subroutine indexed_by_thread(n, x, y, z) bind(c)
    integer(int32), value :: n
    real(double), intent(in) :: x(n), y(n)
    real(double), intent(out) :: z(n)
    integer :: i
    !$omp target teams num_teams((n + block - 1) / block) thread_limit(block)
    !$omp parallel num_threads(block) private(i)
    i = omp_get_team_num() * omp_get_num_threads() + omp_get_thread_num() + 1
    if (i <= n) z(i) = x(i) * y(i)
    !$omp end parallel
    !$omp end target teams
  end subroutine

  subroutine block_sums(blocks, x, z) bind(c)
    integer(int32), value :: blocks
    real(double), intent(in) :: x(block * blocks)
    real(double), intent(out) :: z(blocks)
    real(double) :: part(block)
    integer :: t, half
    !$omp target teams num_teams(blocks) thread_limit(block) private(part)
    !$omp parallel num_threads(block) private(t, half)
    t = omp_get_thread_num() + 1
    part(t) = x(omp_get_team_num() * block + t)
    half = block / 2
    do while (half > 0)
      !$omp barrier
      if (t <= half) part(t) = part(t) + part(t + half)
      half = half / 2
    end do
    if (t == 1) z(omp_get_team_num() + 1) = part(1)
    !$omp end parallel
    !$omp end target teams
  end subroutine

  subroutine tiled_matmul(n, x, y, z) bind(c)
    integer(int32), value :: n
    real(double), intent(in) :: x(n, n), y(n, n)
    real(double), intent(out) :: z(n, n)
    real(double) :: left(tile, tile), right(tile, tile), total
    integer :: tiles, r, s, row, column, step, k
    tiles = n / tile
    !$omp target teams num_teams(tiles**2) thread_limit(tile**2) private(left, right)
    !$omp parallel num_threads(tile**2) private(r, s, row, column, step, k, total)
    r = omp_get_thread_num() / tile + 1
    s = mod(omp_get_thread_num(), tile) + 1
    row = omp_get_team_num() / tiles * tile + r
    column = mod(omp_get_team_num(), tiles) * tile + s
    total = 0
    do step = 0, n - 1, tile
      left(s, r) = x(step + s, row)
      right(s, r) = y(column, step + r)
      !$omp barrier
      do k = 1, tile
        total = total + left(k, r) * right(s, k)
      end do
      !$omp barrier
    end do
    z(column, row) = total
    !$omp end parallel
    !$omp end target teams
  end subroutine
end module
