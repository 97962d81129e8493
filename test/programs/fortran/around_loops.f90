! Statements around a region's one parallel loop run once for each team.
! FLAGS: -O2
! FLAGS: -O0
program around_loops
  implicit none
  integer :: i, j, total, runs(4), a(100), sums(3)
  runs = 0
  !$omp target
  runs(1) = runs(1) + 1
  total = 0
  !$omp parallel do reduction(+: total) num_threads(40)
  do i = 1, 100
    total = total + i
  end do
  runs(2) = runs(2) + total
  !$omp end target

  a = 1
  !$omp target teams num_teams(1)
  j = a(100)
  runs(3) = runs(3) + 1
  !$omp distribute parallel do
  do i = 1, 100
    a(101 - i) = j + 1
  end do
  call add(runs(4), a(1))
  !$omp end target teams
  if (any(runs /= [1, 5050, 1, 2]) .or. any(a /= 2)) error stop 'statements around a loop'

  !$omp target teams distribute
  do j = 1, 3
    block
      integer :: part
      part = j
      !$omp parallel do reduction(+: part)
      do i = 1, 10
        part = part + 1
      end do
      sums(j) = part
    end block
  end do
  if (any(sums /= [11, 12, 13])) error stop 'a variable of a block'

contains
  subroutine add(sum, term)
    !$omp declare target
    integer :: sum, term
    sum = sum + term
  end subroutine
end program
