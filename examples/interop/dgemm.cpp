// A vendor's dgemm on arrays that OpenMP has mapped, between two target regions.
//
//   ferry-c++ -O2 dgemm.cpp --offload-arch=cpu -lopenblas
//   ferry-c++ -O2 dgemm.cpp --offload-arch=sm_90 -DUSE_CUBLAS -I$CUDA/include -L$CUDA/lib64
//   -lcublas ferry-c++ -O2 dgemm.cpp --offload-arch=gfx942 -DUSE_HIPBLAS -D__HIP_PLATFORM_AMD__
//             -I$ROCM/include -L$ROCM/lib -lhipblas -lamdhip64
#include <omp.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#if defined(USE_CUBLAS)
#include <cublas_v2.h>
#elif defined(USE_HIPBLAS)
#include <hipblas/hipblas.h>
#else
#include <cblas.h>
#endif

namespace {

[[maybe_unused]] void check(int status) {
  if (status == 0) return;
  std::fprintf(stderr, "the BLAS library failed with status %d\n", status);
  std::exit(1);
}

// c = a b, for matrices in device memory that are stored by columns.
void multiply(int n, const double* a, const double* b, double* c) {
  const double one = 1, zero = 0;
  omp_interop_t interop = omp_interop_none;
#pragma omp interop init(targetsync : interop)
  [[maybe_unused]] void* stream = omp_get_interop_ptr(interop, omp_ipr_targetsync, nullptr);
#if defined(USE_CUBLAS)
  cublasHandle_t blas;
  check(cublasCreate(&blas));
  check(cublasSetStream(blas, static_cast<cudaStream_t>(stream)));
  check(cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero, c, n));
#pragma omp interop use(interop)
  check(cublasDestroy(blas));
#elif defined(USE_HIPBLAS)
  hipblasHandle_t blas;
  check(hipblasCreate(&blas));
  check(hipblasSetStream(blas, static_cast<hipStream_t>(stream)));
  check(hipblasDgemm(blas, HIPBLAS_OP_N, HIPBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero, c, n));
#pragma omp interop use(interop)
  check(hipblasDestroy(blas));
#else
  // The cpu device's memory is the host's to read, and it has no stream.
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, one, a, n, b, n, zero, c, n);
#endif
#pragma omp interop destroy(interop)
}

}  // namespace

int main() {
  constexpr int n = 256;
  std::vector<double> storage(3 * n * n);
  double *a = storage.data(), *b = a + n * n, *c = b + n * n;
  int wrong = 0;
#pragma omp target data map(alloc : a[0 : n * n], b[0 : n * n], c[0 : n * n])
  {
#pragma omp target teams loop collapse(2)
    for (int column = 0; column < n; column++)
      for (int row = 0; row < n; row++) {
        a[column * n + row] = row + 1;
        b[column * n + row] = row + column;
      }

#pragma omp target data use_device_ptr(a, b, c)
    multiply(n, a, b, c);

#pragma omp target teams loop collapse(2) reduction(+ : wrong)
    for (int column = 0; column < n; column++)
      for (int row = 0; row < n; row++)
        wrong += c[column * n + row] != (row + 1.0) * n * ((n - 1) / 2.0 + column);
  }
  std::printf("%d of %d elements are wrong\n", wrong, n * n);
  return wrong != 0;
}
