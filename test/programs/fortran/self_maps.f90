! OpenMP 6.0 self maps: the runtime guarantees that no copy is made.
! FLAGS: -fopenmp-version=60
! DEVICES: cpu sim:mi300a hsa
! ARCHS: cpu,sim-amd,gfx942
! ENV: HSA_XNACK=1
program self_maps
  use iso_c_binding
  implicit none
  !$omp requires self_maps
  integer, allocatable, target :: v(:)
  integer(c_intptr_t) :: address

  allocate(v(64), source=0)
  !$omp target map(to: v) map(from: address)
  address = transfer(c_loc(v), address)
  v(3) = 9
  !$omp end target
  if (address /= transfer(c_loc(v), address) .or. v(3) /= 9) error stop 'the array was copied'
end program
