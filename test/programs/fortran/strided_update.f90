! `target update` moves only the elements of a strided section.
program strided_update
  implicit none
  integer :: line(12), i
  integer, allocatable :: grid(:, :)

  allocate(grid(0:5, 4))
  line = 0; grid = 0
  !$omp target data map(tofrom: line, grid)
  line = 1; grid = 1
  !$omp target update to(line(2:8:3), &
  !$omp                  grid(::2, 4:1:-3)) if(size(line) > 0)
  !$omp end target data
  if (any(line /= [(merge(1, 0, i == 2 .or. i == 5 .or. i == 8), i = 1, 12)])) error stop 'line'
  if (sum(grid) /= 6 .or. any(grid(::2, ::3) /= 1)) error stop 'grid'
end program
