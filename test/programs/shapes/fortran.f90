! Fortran loops that get a fast shape on a GPU, and those that are nearly the same but must not.
! SEEDS: 5
program shapes
  implicit none
  integer, parameter :: n = 1000
  integer :: visits(n)
  call every_spelling(visits, n - 3)
  call every_spelling(visits, -5)
  call one_thread(1)
  visits = 1
  call add_index(visits)
  if (visits(1) /= 2 .or. visits(n) /= n + 1) error stop 'descriptor'
  call team_array
contains
  subroutine every_spelling(visits, count)
    integer :: visits(n), count, i, j
    visits = 0
    !$omp target teams distribute parallel do
    do i = 1, count
      visits(i) = visits(i) + 1
    end do
    !$omp target teams loop
    do i = 1, count
      visits(i) = visits(i) + 1
    end do
    !$omp target teams distribute
    do i = count, 1, -1
      visits(i) = visits(i) + 1
    end do
    !$omp target teams distribute parallel do collapse(2)
    do j = 0, 0
      do i = 1, count
        visits(i + j) = visits(i + j) + 1
      end do
    end do
    if (any(visits /= [(merge(4, 0, i <= count), i = 1, n)])) error stop 'spellings'
  end subroutine

  ! Each iteration needs the one before it.
  subroutine one_thread(one)
    integer :: one, i, chain(n)
    chain = 0
    !$omp target teams distribute parallel do num_teams(one) thread_limit(one)
    do i = 2, n
      chain(i) = chain(i - 1) + 1
    end do
    if (chain(n) /= n - 1) error stop 'num_teams'
  end subroutine

  subroutine add_index(values)
    integer :: values(:), i
    !$omp target teams distribute parallel do
    do i = 1, size(values)
      if (i > 0) values(i) = values(i) + i
    end do
  end subroutine

  subroutine team_array
    integer :: row, i, tile(100), totals(4), total
    !$omp target teams distribute private(tile, total) thread_limit(70)
    do row = 1, 4
      !$omp parallel do
      do i = 1, 100
        tile(i) = i * row
      end do
      total = tile(100)
      !$omp parallel do reduction(+: total)
      do i = 1, 100
        total = total + tile(101 - i)
      end do
      totals(row) = total
    end do
    if (any(totals /= [(5150 * row, row = 1, 4)])) error stop 'team array'
  end subroutine
end program
