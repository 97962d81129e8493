! An empty array with no descriptor counts as present, and one that is not empty is still found.
! ARCHS: cpu,sim-nvidia
! DEVICES: cpu sim:h100
program empty_arrays
  implicit none
  integer :: none(2, 1:0), some(3)
  some = 1
  !$omp target data map(none, some)
  !$omp target map(present, alloc: none)
  none = 1
  !$omp end target
  call double(some, 3)
  call double(none, 0)
  !$omp end target data
  if (any(some /= 2)) error stop
contains
  subroutine double(values, count)
    integer :: count, values(count)
    !$omp target update to(present: values)
    !$omp target map(present, alloc: values)
    values = 2 * values
    !$omp end target
  end subroutine
end program
