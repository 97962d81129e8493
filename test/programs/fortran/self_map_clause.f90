! `map(self, ...)` keeps one item in place, and leaves the others to be copied.
! FLAGS: -fopenmp-version=60
! DEVICES: cpu sim:mi300x hsa
! ARCHS: cpu,sim-amd,gfx942
! ENV: HSA_XNACK=1
program self_map_clause
  implicit none
  integer :: kept(4), copied(4)
  integer, allocatable :: also_kept(:)

  kept = 0
  copied = 0
  allocate(also_kept(4), source=0)
  !$omp target map(to: copied) &
  !$omp& map(SELF, to: kept, also_kept(2:3))
  kept(1) = 1
  also_kept(2) = 1
  copied(1) = 1
  !$omp end target
  if (kept(1) /= 1 .or. also_kept(2) /= 1) error stop 'a self map was copied'
  if (copied(1) /= 0) error stop 'an ordinary map was not copied'
end program
