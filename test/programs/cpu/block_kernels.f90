! Kernels written as for CUDA Fortran. On cpu their teams become loops at -O2, and fibers at -O0.
! FLAGS: -O0
! FLAGS: -O2
! ARCHS: cpu
! DEVICES: cpu
program block_kernels
  use omp_lib
  implicit none
  integer, parameter :: tile = 8, side = 3 * tile
  real(8) :: a(side, side), b(side, side), c(side, side)
  integer :: i

  a = reshape([(mod(i * 37, 101), i = 1, side**2)], shape(a))
  b = transpose(a) + 1
  call multiply(side)
  if (any(c /= matmul(a, b))) error stop 'a product of tiles'
  call count_threads(48)
contains
  subroutine multiply(n)
    integer :: n, r, s, row, column, step, k
    real(8) :: left(tile, tile), right(tile, tile), total
    !$omp target teams num_teams((n / tile)**2) thread_limit(tile**2) private(left, right)
    !$omp parallel private(r, s, row, column, step, k, total)
    r = mod(omp_get_thread_num(), tile) + 1
    s = omp_get_thread_num() / tile + 1
    row = mod(omp_get_team_num(), n / tile) * tile + r
    column = omp_get_team_num() / (n / tile) * tile + s
    total = 0
    do step = 0, n - 1, tile
      left(r, s) = a(row, step + s)
      right(r, s) = b(step + r, column)
      !$omp barrier
      do k = 1, tile
        total = total + left(r, k) * right(k, s)
      end do
      !$omp barrier
    end do
    c(row, column) = total
    !$omp end parallel
    !$omp end target teams
  end subroutine

  subroutine count_threads(limit)
    integer :: limit, threads
    threads = 0
    !$omp target teams num_teams(3) thread_limit(limit) reduction(+: threads)
    !$omp parallel reduction(+: threads)
    threads = threads + 1
    !$omp end parallel
    !$omp end target teams
    if (threads /= 3 * limit) error stop 'thread_limit sets the size of a team'
  end subroutine
end program
