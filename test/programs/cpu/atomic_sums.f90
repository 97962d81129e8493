! Atomic sums in nested loops and through strided arrays, whether or not each core can hold them.
! ARCHS: cpu
! DEVICES: cpu
! ENV: OMP_NUM_THREADS=3
program atomic_sums
  implicit none
  integer, parameter :: rows = 700, columns = 300
  real(8) :: field(2 * rows, columns), grid(0:39, 0:9), expected(0:39, 0:9)
  integer :: i, j

  field = reshape([(mod(7 * i, 40), i = 1, size(field))], shape(field))
  grid = 1
  expected = 1
  do j = 1, columns
    do i = 2 * rows, 1, -2
      expected(int(field(i, j)), mod(j, 10)) = expected(int(field(i, j)), mod(j, 10)) + 2
      expected(0, 0) = expected(0, 0) - 1
    end do
  end do
  !$omp target data map(to: field) map(grid)
  call deposit(field(2 * rows:1:-2, :), grid)
  call deposit_by_columns(field, grid)
  !$omp end target data
  if (any(grid /= 2 * expected - 1)) error stop 1

contains

  subroutine deposit(x, z)
    real(8), intent(in) :: x(:, :)
    real(8), intent(inout) :: z(0:, 0:)
    integer :: i, j, cell
    !$omp target teams distribute parallel do collapse(2) private(cell)
    do j = 1, size(x, 2)
      do i = 1, size(x, 1)
        cell = int(x(i, j))
        !$omp atomic
        z(cell, mod(j, 10)) = z(cell, mod(j, 10)) + 2
        !$omp atomic
        z(0, 0) = z(0, 0) - 1
      end do
    end do
  end subroutine

  subroutine deposit_by_columns(x, z)
    real(8), intent(in) :: x(2 * rows, columns)
    real(8), intent(inout) :: z(0:39, 0:9)
    integer :: i, j, cell
    !$omp target teams distribute parallel do private(cell)
    do j = 1, columns
      do i = 2 * rows, 1, -2
        cell = int(x(i, j))
        !$omp atomic
        z(cell, mod(j, 10)) = z(cell, mod(j, 10)) + 2
        !$omp atomic
        z(0, 0) = z(0, 0) - 1
      end do
    end do
  end subroutine
end program
