! ARCHS: cpu,sim
! FLAGS: -O0
! FLAGS: -O2
! DEVICES: cpu sim:h100
! Inside use_device_addr, a variable with a descriptor keeps its bounds and lies on the device.
program device_addresses
  use iso_c_binding
  use omp_lib
  implicit none
  real, allocatable, target :: matrix(:, :), scalar, never_allocated(:)
  real, pointer :: column(:)
  type(c_ptr) :: on_host, on_device
  integer :: device
  logical :: body_ran = .false.

  device = omp_get_default_device()
  allocate (matrix(-1:2, 3), source=1.0)
  allocate (scalar, source=2.0)
  column => matrix(:, 2)
  on_host = c_loc(matrix)
  !$omp target data map(matrix, scalar)
  on_device = omp_get_mapped_ptr(on_host, device)

  !$omp target data use_device_addr(matrix, never_allocated)
  if (.not. c_associated(c_loc(matrix), on_device)) error stop 'an allocatable array'
  if (any(lbound(matrix) /= [-1, 1] .or. ubound(matrix) /= [2, 3])) error stop 'its bounds'
  if (allocated(never_allocated)) error stop 'an unallocated array'
  !$omp target has_device_addr(matrix)
  matrix(2, 3) = 7
  !$omp end target
  !$omp end target data
  if (.not. c_associated(c_loc(matrix), on_host)) error stop 'after the construct'

  !$omp target data use_device_addr(matrix) if(device < 0)
  if (.not. c_associated(c_loc(matrix), on_host)) error stop 'a false if clause'
  body_ran = .true.
  !$omp end target data
  if (.not. body_ran) error stop 'the body under a false if clause'
  !$omp target data use_device_addr(matrix) if(device >= 0)
  if (.not. c_associated(c_loc(matrix), on_device)) error stop 'a true if clause'
  !$omp end target data
  !$omp target data use_device_addr(matrix) device(omp_get_initial_device())
  if (.not. c_associated(c_loc(matrix), on_host)) error stop 'the host as the device'
  !$omp end target data

  call assumed_shape(matrix)

  on_device = omp_get_mapped_ptr(c_loc(column), device)
  !$omp target data use_device_addr(column)
  if (.not. c_associated(c_loc(column), on_device) .or. size(column) /= 4) error stop 'a pointer'
  !$omp end target data

  on_device = omp_get_mapped_ptr(c_loc(scalar), device)
  !$omp target data use_device_addr(scalar)
  if (.not. c_associated(c_loc(scalar), on_device)) error stop 'an allocatable scalar'
  !$omp end target data
  !$omp end target data
  if (matrix(2, 3) /= 7) error stop 'a kernel that is given the address'

  !$omp target data map(matrix) use_device_addr(matrix)
  if (.not. c_associated(c_loc(matrix), omp_get_mapped_ptr(on_host, device))) &
    error stop 'an array that the same construct maps'
  !$omp end target data

  on_host = c_loc(matrix(-1, 2))
  !$omp target data map(matrix(:, 2:3))
  !$omp target data use_device_addr(matrix(:, 2:3))
  if (.not. c_associated(c_loc(matrix(-1, 2)), omp_get_mapped_ptr(on_host, device))) &
    error stop 'a section'
  !$omp end target data
  !$omp end target data

  deallocate (matrix)
  !$omp target data use_device_addr(matrix)
  if (allocated(matrix)) error stop 'a deallocated array'
  !$omp end target data

contains

  subroutine assumed_shape(dummy)
    real, target :: dummy(:, :)
    !$omp target data use_device_addr(dummy)
    if (.not. c_associated(c_loc(dummy), on_device)) error stop 'an assumed-shape array'
    if (any(shape(dummy) /= [4, 3])) error stop 'its shape'
    !$omp end target data
  end subroutine

end program
