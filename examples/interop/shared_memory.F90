! Memory passes both ways between OpenMP and the CUDA or HIP runtime.
!
!   ferry-fc -O2 shared_memory.F90 --offload-arch=sm_90 -L$CUDA/lib64 -lcudart
!   ferry-fc -O2 shared_memory.F90 --offload-arch=gfx942 -DUSE_HIP -L$ROCM/lib -lamdhip64
#ifdef USE_HIP
#define VENDOR 'hip'
#else
#define VENDOR 'cuda'
#endif

program shared_memory
  use iso_c_binding
  use omp_lib
  implicit none
  interface
    integer(c_int) function gpu_malloc(memory, bytes) bind(c, name=VENDOR//'Malloc')
      import
      type(c_ptr) :: memory
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function gpu_memcpy(to, from, bytes, kind) bind(c, name=VENDOR//'Memcpy')
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
      integer(c_int), value :: kind
    end function
    integer(c_int) function gpu_free(memory) bind(c, name=VENDOR//'Free')
      import
      type(c_ptr), value :: memory
    end function
  end interface
  integer, parameter :: n = 1000, device_to_host = 2
  integer(c_int), target :: mapped(n), fetched(n)
  type(c_ptr) :: theirs
  integer :: i, device

  ! The vendor's memory as the device's copy of a host array.
  device = omp_get_default_device()
  if (gpu_malloc(theirs, c_sizeof(mapped)) /= 0) error stop 'allocating'
  if (omp_target_associate_ptr(c_loc(mapped), theirs, c_sizeof(mapped), 0_c_size_t, device) /= 0) &
    error stop 'associating'
  !$omp target teams distribute parallel do
  do i = 1, n
    mapped(i) = 2 * i
  end do

  ! A mapped array in the vendor's calls.
  !$omp target data use_device_addr(mapped)
  if (gpu_memcpy(c_loc(fetched), c_loc(mapped), c_sizeof(fetched), device_to_host) /= 0) &
    error stop 'fetching'
  !$omp end target data
  if (any(fetched /= [(2 * i, i=1, n)])) error stop 'the values are wrong'

  if (omp_target_disassociate_ptr(c_loc(mapped), device) /= 0) error stop 'disassociating'
  if (gpu_free(theirs) /= 0) error stop 'freeing'
  print '(a)', 'the values are right'
end program
