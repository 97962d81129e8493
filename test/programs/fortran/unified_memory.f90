! Under unified_shared_memory an array, and a module variable, mean the same on both sides.
! DEVICES: cpu sim:mi300a hsa
! ARCHS: cpu,sim-amd,gfx942
! ENV: HSA_XNACK=1
module settings
  implicit none
  !$omp requires unified_shared_memory
  integer :: offset, table(3)
  integer, allocatable :: grown(:)
  !$omp declare target(offset, table, grown)
contains
  integer function looked_up()
    !$omp declare target
    looked_up = table(2) + grown(3)
  end function
end module

program unified_memory
  use iso_c_binding
  use settings
  implicit none
  integer, parameter :: n = 1000
  integer, allocatable, target :: v(:)
  integer(c_intptr_t) :: address
  integer :: i

  allocate(v(n))
  offset = 12345
  table = [1, 20, 3]
  grown = [1, 2, 300]
  !$omp target teams loop
  do i = 1, n
    v(i) = i + offset + table(3) + looked_up()
  end do
  if (v(n) /= n + 12345 + 3 + 320) error stop 'module variables'

  !$omp target map(tofrom: v) map(from: address)
  address = transfer(c_loc(v), address)
  offset = grown(2)
  !$omp end target
  if (address /= transfer(c_loc(v), address)) error stop 'the array was copied'
  if (offset /= 2) error stop 'a store to a module variable'
end program
