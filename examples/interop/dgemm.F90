! A vendor's dgemm on arrays that OpenMP has mapped, between two target regions.
!
!   ferry-fc -O2 dgemm.F90 --offload-arch=cpu -lopenblas
!   ferry-fc -O2 dgemm.F90 --offload-arch=sm_90 -DUSE_CUBLAS -L$CUDA/lib64 -lcublas -lcudart
!   ferry-fc -O2 dgemm.F90 --offload-arch=gfx942 -DUSE_HIPBLAS -L$ROCM/lib -lhipblas -lamdhip64
#if defined(USE_CUBLAS)
#define NAME(cuda, hip) cuda
#define AS_STORED 0
#elif defined(USE_HIPBLAS)
#define NAME(cuda, hip) hip
#define AS_STORED 111
#endif

module device_blas
  use iso_c_binding
  implicit none
  private
  public :: multiply

#ifdef NAME
  interface
    integer(c_int) function create(blas) bind(c, name=NAME('cublasCreate_v2', 'hipblasCreate'))
      import
      type(c_ptr) :: blas
    end function
    integer(c_int) function destroy(blas) bind(c, name=NAME('cublasDestroy_v2', 'hipblasDestroy'))
      import
      type(c_ptr), value :: blas
    end function
    integer(c_int) function gemm(blas, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) &
      bind(c, name=NAME('cublasDgemm_v2', 'hipblasDgemm'))
      import
      type(c_ptr), value :: blas
      integer(c_int), value :: op_a, op_b, m, n, k, lda, ldb, ldc
      real(c_double) :: alpha, a(*), b(*), beta, c(*)
    end function
    integer(c_int) function synchronize() &
      bind(c, name=NAME('cudaDeviceSynchronize', 'hipDeviceSynchronize'))
      import
    end function
  end interface
#endif

contains

  ! c = a b, for matrices in device memory.
  subroutine multiply(n, a, b, c)
    integer, intent(in) :: n
    real(c_double) :: a(n, n), b(n, n), c(n, n)
#ifdef NAME
    type(c_ptr) :: blas
    if (create(blas) /= 0) error stop 'the BLAS library does not start'
    if (gemm(blas, AS_STORED, AS_STORED, n, n, n, 1d0, a, n, b, n, 0d0, c, n) /= 0) &
      error stop 'dgemm failed'
    ! Target regions do not wait for the library's stream.
    if (synchronize() /= 0) error stop 'dgemm failed on the GPU'
    if (destroy(blas) /= 0) error stop 'the BLAS library does not stop'
#else
    external :: dgemm
    call dgemm('N', 'N', n, n, n, 1d0, a, n, b, n, 0d0, c, n)
#endif
  end subroutine

end module

program mapped_dgemm
  use device_blas
  implicit none
  integer, parameter :: n = 256
  double precision, allocatable :: a(:, :), b(:, :), c(:, :)
  integer :: row, column, wrong

  allocate (a(n, n), b(n, n), c(n, n))
  wrong = 0
  !$omp target data map(alloc: a, b, c)
  !$omp target teams distribute parallel do collapse(2)
  do column = 1, n
    do row = 1, n
      a(row, column) = row
      b(row, column) = row + column
    end do
  end do

  !$omp target data use_device_addr(a, b, c)
  call multiply(n, a, b, c)
  !$omp end target data

  !$omp target teams distribute parallel do collapse(2) reduction(+: wrong)
  do column = 1, n
    do row = 1, n
      if (c(row, column) /= row * n * ((n + 1) / 2d0 + column)) wrong = wrong + 1
    end do
  end do
  !$omp end target data
  print '(i0, a, i0, a)', wrong, ' of ', n * n, ' elements are wrong'
  if (wrong /= 0) error stop
end program
