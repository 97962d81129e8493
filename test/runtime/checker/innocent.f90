! Correct Fortran that a careless checker would report.
program innocent
  implicit none
  integer, target :: cells(64)
  integer, pointer :: link(:)
  character :: letter
  integer :: i

  ! A region may point a mapped pointer elsewhere if it puts it back.
  link => null()
  do i = 1, 2
    !$omp target map(tofrom: cells, link)
    link => cells
    link = i
    link => null()
    !$omp end target
  end do
  if (any(cells /= 2) .or. associated(link)) error stop 1

  letter = 'a'
  !$omp target teams distribute parallel do defaultmap(tofrom: scalar)
  do i = 1, 64
    if (i == 64) letter = 'b'
  end do
  if (letter /= 'b') error stop 2

  !$omp target enter data map(to: cells) nowait depend(out: cells)
  !$omp target nowait depend(inout: cells)
  cells = 3
  !$omp end target
  !$omp target update from(cells) nowait depend(in: letter) depend(inout: cells)
  !$omp target exit data map(from: cells) nowait depend(inout: cells)
  !$omp taskwait
  if (any(cells /= 3)) error stop 3
end program
