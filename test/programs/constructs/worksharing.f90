! Flang's forms of team code, worksharing loops, ordered, critical and locks.
! SEEDS: 20
program worksharing
  use omp_lib
  implicit none
  integer, parameter :: n = 75, teams = 3

  call second_loop_sees_the_first
  call team_variables_reach_the_region
  call ordered_and_exclusion

contains

  subroutine second_loop_sees_the_first
    integer :: a(n), b(n), i
    a = 0
    !$omp target map(tofrom: a, b)
    !$omp parallel
    !$omp do
    do i = 1, n
      a(i) = i
    end do
    !$omp do
    do i = 1, n
      b(i) = a(n + 1 - i)
    end do
    !$omp end parallel
    !$omp end target
    if (any(b /= [(n + 1 - i, i = 1, n)])) error stop 'a loop has no closing barrier'
  end subroutine

  subroutine team_variables_reach_the_region
    integer :: totals(teams), row(n), offset, team, i
    !$omp target teams distribute private(row, offset) map(from: totals)
    do team = 1, teams
      offset = 10 * team
      !$omp parallel do
      do i = 1, n
        row(i) = offset
      end do
      totals(team) = 0
      do i = 1, n
        totals(team) = totals(team) + row(i)
      end do
    end do
    if (any(totals /= [(10 * team * n, team = 1, teams)])) error stop 'team variables'
  end subroutine

  subroutine ordered_and_exclusion
    integer :: log(n), length, in_critical, in_lock, i
    integer(omp_lock_kind) :: lock
    length = 0
    in_critical = 0
    in_lock = 0
    !$omp target map(tofrom: log, length, in_critical, in_lock) map(alloc: lock)
    call omp_init_lock(lock)
    !$omp parallel
    !$omp do ordered
    do i = 1, n
      !$omp ordered
      length = length + 1
      log(length) = i
      !$omp end ordered
    end do
    !$omp do
    do i = 1, n
      !$omp critical
      in_critical = in_critical + 1
      !$omp end critical
      call omp_set_lock(lock)
      in_lock = in_lock + 1
      call omp_unset_lock(lock)
    end do
    !$omp end parallel
    !$omp end target
    if (any(log /= [(i, i = 1, n)])) error stop 'ordered'
    if (in_critical /= n .or. in_lock /= n) error stop 'an update was lost'
  end subroutine
end program
