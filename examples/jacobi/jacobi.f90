! Jacobi relaxation of a square plate, with its rows shared among MPI ranks. Each rank keeps its
! rows on its own device, and swaps one row with each neighbour a step.
!
!   OMPI_FC=ferry-fc mpif90 -O2 jacobi.f90 -o jacobi && mpirun -n 4 ./jacobi
!
! With the argument "gpu-aware" the rows go from device to device, which takes an MPI that accepts
! device pointers (any does on the cpu device). Otherwise they go through the host.
program jacobi
  use iso_fortran_env, only: int64, real64
  use mpi
  implicit none
  integer, parameter :: side = 64, steps = 100
  real(real64), allocatable :: a(:, :), b(:, :)
  real(real64) :: change
  integer(int64) :: checksum
  integer :: rank, ranks, first, rows, above, below, row, step, error
  character(16) :: argument

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call get_command_argument(1, argument)
  first = rank * side / ranks
  rows = (rank + 1) * side / ranks - first
  above = merge(rank - 1, MPI_PROC_NULL, rank > 0)
  below = merge(rank + 1, MPI_PROC_NULL, rank < ranks - 1)

  ! The left edge gets hotter from top to bottom, and the other edges stay at zero.
  allocate (a(0:side + 1, 0:rows + 1), source=0.0_real64)
  a(0, 1:rows) = [(first + row, row=1, rows)]
  b = a

  !$omp target data map(tofrom: a) map(to: b)
  do step = 1, steps, 2
    call exchange_halos(a, rows)
    change = relax(a, b, rows)
    call exchange_halos(b, rows)
    change = relax(b, a, rows)
  end do
  !$omp end target data

  ! In integers, so that the order of the sum does not matter.
  checksum = sum(int(a(:, 1:rows) * 1e9_real64, int64))
  call MPI_Allreduce(MPI_IN_PLACE, checksum, 1, MPI_INTEGER8, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Allreduce(MPI_IN_PLACE, change, 1, MPI_REAL8, MPI_MAX, MPI_COMM_WORLD, error)
  if (rank == 0) print '(a, f14.12, a, i0)', 'change ', change, ' checksum ', checksum
  call MPI_Finalize(error)

contains

  subroutine swap_rows(grid, n)
    integer, intent(in) :: n
    real(real64), intent(inout) :: grid(0:side + 1, 0:n + 1)
    call MPI_Sendrecv(grid(0, 1), side + 2, MPI_REAL8, above, 0, grid(0, n + 1), side + 2, &
                      MPI_REAL8, below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    call MPI_Sendrecv(grid(0, n), side + 2, MPI_REAL8, below, 1, grid(0, 0), side + 2, &
                      MPI_REAL8, above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  end subroutine

  subroutine exchange_halos(grid, n)
    integer, intent(in) :: n
    real(real64), intent(inout) :: grid(0:side + 1, 0:n + 1)
    if (argument == 'gpu-aware') then
      !$omp target data use_device_addr(grid)
      call swap_rows(grid, n)
      !$omp end target data
    else
      !$omp target update from(grid(:, 1:1))
      !$omp target update from(grid(:, n:n))
      call swap_rows(grid, n)
      !$omp target update to(grid(:, 0:0))
      !$omp target update to(grid(:, n + 1:n + 1))
    end if
  end subroutine

  ! Returns the largest change.
  function relax(old, new, n) result(largest)
    integer, intent(in) :: n
    real(real64), intent(in) :: old(0:side + 1, 0:n + 1)
    real(real64), intent(inout) :: new(0:side + 1, 0:n + 1)
    real(real64) :: largest
    integer :: i, j
    largest = 0
    !$omp target teams distribute parallel do collapse(2) reduction(max: largest)
    do j = 1, n
      do i = 1, side
        new(i, j) = ((old(i, j - 1) + old(i, j + 1)) + (old(i - 1, j) + old(i + 1, j))) / 4
        largest = max(largest, abs(new(i, j) - old(i, j)))
      end do
    end do
  end function

end program
