! Copies of a reduction array of run-time size outgrow no stack, by their size or by their number.
! ARCHS: cpu
! DEVICES: cpu
! ENV: OMP_NUM_THREADS=2
program large_reductions
  implicit none
  integer, parameter :: n = 1000, sizes(*) = [1, 7, 65536, 65537, 5000000]
  integer :: k

  do k = 1, size(sizes)
    call combined(sizes(k))
    call in_each_team(sizes(k), 3)
    call in_rounds(sizes(k), 2)
  end do
  call in_each_team(50000, 400)
  call in_rounds(50000, 400)
contains
  subroutine combined(m)
    integer :: m, i
    real(8), allocatable :: a(:)
    allocate(a(-3:m - 4), source=1d0)
    !$omp target teams distribute parallel do reduction(+: a)
    do i = 1, n
      a(m - 4 - mod(i, m)) = a(m - 4 - mod(i, m)) + i
    end do
    if (sum(a) /= m + n * (n + 1) / 2) error stop 'combined'
    if (m > n .and. a(m - 4 - min(n, m - 1)) /= n + 1) error stop 'combined: an element'
  end subroutine

  subroutine in_each_team(m, rows)
    integer :: m, rows, row, i
    real(8), allocatable :: a(:)
    allocate(a(m), source=0d0)
    !$omp target teams distribute reduction(+: a)
    do row = 1, rows
      !$omp parallel do reduction(+: a)
      do i = 1, n
        a(m - mod(i, m)) = a(m - mod(i, m)) + row
      end do
    end do
    if (sum(a) /= n * (rows * (rows + 1) / 2)) error stop 'in each team'
  end subroutine

  subroutine in_rounds(m, rounds)
    integer :: m, rounds, round, i
    real(8), allocatable :: a(:)
    allocate(a(m), source=0d0)
    !$omp target parallel private(round)
    do round = 1, rounds
      !$omp do reduction(+: a)
      do i = 1, n
        a(m - mod(i, m)) = a(m - mod(i, m)) + round
      end do
    end do
    !$omp end target parallel
    if (sum(a) /= n * (rounds * (rounds + 1) / 2)) error stop 'in rounds'
  end subroutine
end program
