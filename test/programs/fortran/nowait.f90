! A `nowait` region may outlive the procedure that was given its assumed-shape array.
! ARCHS: cpu,sim-nvidia
! DEVICES: cpu sim:h100
program nowait
  implicit none
  integer :: a(1000, 8), gate, column, launched, seen

  a = 0
  launched = 0
  seen = 0
  !$omp parallel num_threads(2)
  !$omp single
  !$omp task depend(out: gate)
  do while (seen == 0)
    !$omp atomic read
    seen = launched
  end do
  !$omp end task
  do column = 1, 8
    call fill(a(:100 * column, column), column)
  end do
  !$omp atomic write
  launched = 1
  !$omp taskwait
  !$omp end single
  !$omp end parallel
  if (any(sum(a, 1) /= [(100 * column**2, column = 1, 8)])) error stop 'wrong result'
contains
  subroutine fill(v, value)
    integer, intent(inout) :: v(:)
    integer, value :: value
    !$omp target nowait depend(in: gate)
    v = value
    !$omp end target
  end subroutine
end program
