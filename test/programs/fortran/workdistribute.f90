! OpenMP 6.0 array syntax on the device.
! FLAGS: -fopenmp-version=60 -O0
! FLAGS: -fopenmp-version=60 -O3
program workdistribute_demo
  implicit none
  integer, allocatable :: counts(:)
  real(8), allocatable :: x(:), y(:)

  allocate(counts(1024), x(5000), y(5000))
  counts = 0; x = 2; y = 1
  !$omp target teams workdistribute
  counts = 1
  !$omp end target teams workdistribute
  !$omp target teams workdistribute
  y = 3 * x + y
  !$omp end target teams workdistribute
  if (any(counts /= 1) .or. any(y /= 7)) error stop 'wrong result'
end program
