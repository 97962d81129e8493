! Fortran's reductions: scalars of each type, arrays of any bounds, and nested constructs.
! FLAGS: -O2
! FLAGS: -O0
! SEEDS: 20
program reductions
  implicit none
  integer, parameter :: n = 900
  call scalars
  call arrays
  call extremes
  call nested
contains
  subroutine scalars
    integer :: i, least
    real(8) :: total
    complex(8) :: turned
    logical :: all_small
    total = 5; turned = 0; least = n; all_small = .true.
    !$omp target teams distribute parallel do reduction(+: total, turned) reduction(min: least) &
    !$omp reduction(.and.: all_small)
    do i = 1, n
      total = total + i
      turned = turned + cmplx(1, i, 8)
      least = min(least, i + 2)
      all_small = all_small .and. i < 777
    end do
    if (total /= 405455 .or. turned /= (900d0, 405450d0)) error stop 'sums'
    if (least /= 3 .or. all_small) error stop 'min and .and.'
  end subroutine

  subroutine arrays
    integer :: i
    integer(8) :: counts(-2:2, 3)
    real :: weights(0:29)
    counts = 1; weights = 2
    !$omp target teams distribute parallel do reduction(+: counts, weights) num_teams(3) &
    !$omp thread_limit(70)
    do i = 1, n
      counts(mod(i, 5) - 2, mod(i, 3) + 1) = counts(mod(i, 5) - 2, mod(i, 3) + 1) + 1
      weights(mod(i, 30)) = weights(mod(i, 30)) + mod(i, 30)
    end do
    if (any(counts /= 61)) error stop 'integer array'
    if (any(weights /= [(2 + 30 * i, i = 0, 29)])) error stop 'real array'
  end subroutine

  subroutine extremes
    integer :: i, least(30)
    real(8) :: most(2, 30)
    least = 7; most = -1
    !$omp target teams distribute parallel do reduction(min: least) reduction(max: most)
    do i = 0, n - 1
      if (i < least(mod(i, 30) + 1)) least(mod(i, 30) + 1) = i
      most(:, mod(i, 30) + 1) = max(most(:, mod(i, 30) + 1), [1d0 * i, -2d0], -1.5d0)
    end do
    if (any(least /= [(min(i, 7), i = 0, 29)])) error stop 'min of an array'
    if (any(most /= reshape([(n - 30 + i, -1, i = 0, 29)], [2, 30]))) error stop 'max of an array'
  end subroutine

  subroutine nested
    integer :: row, i, part, total, alone
    total = 0; alone = 0
    !$omp target teams distribute reduction(+: total) private(part) thread_limit(70)
    do row = 1, 5
      part = row
      !$omp parallel do reduction(+: part)
      do i = 1, n
        part = part + 1
      end do
      total = total + part
    end do
    !$omp target teams distribute reduction(+: alone)
    do i = 1, 50
      alone = alone + i
    end do
    if (total /= 5 * n + 15 .or. alone /= 1275) error stop 'nested'
  end subroutine
end program
