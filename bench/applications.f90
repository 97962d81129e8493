! The kernels of applications.c, in Fortran. Prints "name microseconds", the best of five runs.
module applications
  use omp_lib
  implicit none
  integer, parameter :: n = 2**20, modes = 64, cells = 4096, block = 256, tile = 16, mat = 256
contains
  pure real(8) function rate(t, p)
    !$omp declare target
    real(8), intent(in) :: t, p
    rate = t**1.5d0 * exp(-2 / t) + log(p + t)
  end function

  pure real(8) function limited_slope(u) result(slope)
    !$omp declare target
    real(8), intent(in) :: u(5)
    real(8) :: d(4)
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

  subroutine reaction_rates(x, y, z)
    real(8) :: x(n), y(n), z(n)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, n
      z(i) = rate(x(i), y(i))
    end do
  end subroutine

  subroutine structure_factor(x, y, z)
    real(8) :: x(n), y(n), z(n), re, im
    integer :: i, k
    !$omp target teams distribute parallel do private(re, im)
    do i = 1, n / modes
      re = 0
      im = 0
      do k = 1, modes
        re = re + cos(x(i) * y(k))
        im = im + sin(x(i) * y(k))
      end do
      z(i) = re * re + im * im
    end do
  end subroutine

  subroutine reconstruct(x, y, z)
    real(8) :: x(n), y(n), z(n)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, n - 4
      z(i) = limited_slope(x(i))
    end do
  end subroutine

  subroutine deposit(x, y, z)
    real(8) :: x(n), y(n), z(n)
    integer :: i, cell
    !$omp target teams distribute parallel do
    do i = 1, cells
      z(i) = 0
    end do
    !$omp target teams distribute parallel do private(cell)
    do i = 1, n
      cell = mod(int(x(i) * 1000), cells) + 1
      !$omp atomic update
      z(cell) = z(cell) + y(i)
    end do
  end subroutine

  subroutine indexed_by_thread(x, y, z)
    real(8) :: x(n), y(n), z(n)
    integer :: i
    !$omp target teams num_teams(n / block) thread_limit(block)
    !$omp parallel num_threads(block) private(i)
    i = omp_get_team_num() * omp_get_num_threads() + omp_get_thread_num() + 1
    if (i <= n) z(i) = x(i) * y(i)
    !$omp end parallel
    !$omp end target teams
  end subroutine

  subroutine block_sums(x, y, z)
    real(8) :: x(n), y(n), z(n), part(block)
    integer :: t, half
    !$omp target teams num_teams(256) thread_limit(block) private(part)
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

  subroutine tiled_matmul(x, y, z)
    integer, parameter :: tiles = mat / tile
    real(8) :: x(mat, n / mat), y(mat, n / mat), z(mat, n / mat)
    real(8) :: left(tile, tile), right(tile, tile), total
    integer :: r, s, row, column, step, k
    !$omp target teams num_teams(tiles**2) thread_limit(tile**2) private(left, right)
    !$omp parallel num_threads(tile**2) private(r, s, row, column, step, k, total)
    r = omp_get_thread_num() / tile + 1
    s = mod(omp_get_thread_num(), tile) + 1
    row = omp_get_team_num() / tiles * tile + r
    column = mod(omp_get_team_num(), tiles) * tile + s
    total = 0
    do step = 0, mat - 1, tile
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

program main
  use applications
  implicit none
  real(8), allocatable :: x(:), y(:), z(:)
  integer :: i

  allocate(x(n), y(n), z(n), source=0d0)
  do i = 0, n - 1
    x(i + 1) = 1 + mod(i * 37, 4001) / 1024d0
    y(i + 1) = 0.5d0 + mod(i, 13) / 8d0
  end do
  !$omp target enter data map(to: x, y, z)
  call report('reaction_rates', reaction_rates, n - 2, rate(x(n - 2), y(n - 2)))
  call report('structure_factor', structure_factor, 78, &
              sum(cos(x(78) * y(:modes)))**2 + sum(sin(x(78) * y(:modes)))**2)
  call report('reconstruct', reconstruct, 107, limited_slope(x(107:111)))
  call report('deposit', deposit, 1501, sum(y, mask=mod(int(x * 1000), cells) == 1500))
  call report('indexed_by_thread', indexed_by_thread, n, x(n) * y(n))
  call report('block_sums', block_sums, 256, sum(x(255 * block + 1:256 * block)))
  call report('tiled_matmul', tiled_matmul, mat**2 - 1, &
              sum(x(mat**2 - mat + 1:mat**2) * y(mat - 1:mat**2:mat)))
contains
  subroutine report(name, kernel, element, expected)
    character(*) :: name
    external :: kernel
    integer :: element, run
    real(8) :: expected, start, best
    best = huge(best)
    do run = 1, 5
      start = omp_get_wtime()
      call kernel(x, y, z)
      best = min(best, omp_get_wtime() - start)
    end do
    print '(a, 1x, i0)', name, nint(best * 1d6)
    !$omp target update from(z(element:element))
    if (abs(z(element) - expected) > 1d-8 * abs(expected)) error stop name
  end subroutine
end program
