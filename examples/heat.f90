! Heat spreads through a plate for 200 steps: first on one host core, then on the device.
program heat
  use omp_lib
  implicit none
  integer, parameter :: n = 1024, steps = 200
  real(8), allocatable :: a(:, :), b(:, :)
  real(8) :: start, on_host
  integer :: s

  allocate(a(n, n), b(n, n))
  call reset()
  do s = 1, steps, 2
    call step_on_host(a, b)
    call step_on_host(b, a)
  end do
  call report('host')
  on_host = sum(a)

  call reset()
  !$omp target data map(tofrom: a) map(to: b)
  do s = 1, steps, 2
    call step(a, b)
    call step(b, a)
  end do
  !$omp end target data
  call report('device')
  if (abs(sum(a) - on_host) > 1d-12 * on_host) error stop 'the results differ'
contains
  subroutine step(old, next)
    real(8), intent(in) :: old(n, n)
    real(8), intent(inout) :: next(n, n)
    integer :: i, j
    !$omp target teams distribute parallel do collapse(2)
    do j = 2, n - 1
      do i = 2, n - 1
        next(i, j) = 0.25d0 * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1))
      end do
    end do
  end subroutine

  subroutine step_on_host(old, next)
    real(8), intent(in) :: old(n, n)
    real(8), intent(inout) :: next(n, n)
    next(2:n - 1, 2:n - 1) = 0.25d0 * (old(:n - 2, 2:n - 1) + old(3:, 2:n - 1) &
                                       + old(2:n - 1, :n - 2) + old(2:n - 1, 3:))
  end subroutine

  subroutine reset()
    a = 0
    a(:, 1) = 100  ! one edge is kept hot
    b = a
    start = omp_get_wtime()
  end subroutine

  subroutine report(where)
    character(*), intent(in) :: where
    print '(a, t9, f8.1, a, f0.6)', where, (omp_get_wtime() - start) * 1d3, ' ms, total heat ', sum(a)
  end subroutine
end program
