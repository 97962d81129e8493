// suite.h on top of the hand-written kernels. nvcc and hipcc both compile this file.
#ifdef __HIP__
#include <hip/hip_runtime.h>

#include "twins.hip"
#define GPU(name) hip##name
#define ALLOCATE_PINNED hipHostMalloc
constexpr auto kUnitCount = hipDeviceAttributeMultiprocessorCount;
#else
#include "twins.cu"
#define GPU(name) cuda##name
#define ALLOCATE_PINNED cudaMallocHost
constexpr auto kUnitCount = cudaDevAttrMultiProcessorCount;
#endif

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "suite.h"

namespace {

void check(GPU(Error_t) status) {
  if (status == GPU(Success)) return;
  std::fprintf(stderr, "%s\n", GPU(GetErrorString)(status));
  std::exit(1);
}

void finish() {
  check(GPU(GetLastError)());
  check(GPU(StreamSynchronize)(nullptr));
}

unsigned blocksFor(int threads) { return (threads + kBlock - 1) / kBlock; }

// What reductions need, made once. Their results go straight to pinned host memory.
struct Workspace {
  Partials* partials;
  double* results;
  unsigned long long* counts;
  unsigned resident_blocks;

  Workspace() {
    int units = 0;
    check(GPU(DeviceGetAttribute)(&units, kUnitCount, 0));
    resident_blocks = std::min(units * 8, 4096);
    check(GPU(Malloc)(&partials, sizeof *partials));
    check(GPU(Memset)(partials, 0, sizeof *partials));
    check(GPU(Malloc)(&counts, kBins * sizeof *counts));
    check(ALLOCATE_PINNED(reinterpret_cast<void**>(&results), 3 * sizeof *results));
  }
};

Workspace& workspace() {
  static Workspace instance;
  return instance;
}

}  // namespace

void* make_resident(void* host, size_t bytes) {
  void* resident = nullptr;
  check(GPU(Malloc)(&resident, bytes));
  check(GPU(Memcpy)(resident, host, bytes, GPU(MemcpyHostToDevice)));
  return resident;
}

void copy_back(void* host, const void* resident, size_t bytes) {
  check(GPU(Memcpy)(host, resident, bytes, GPU(MemcpyDeviceToHost)));
}

void release_resident(void* resident, size_t /*bytes*/) { check(GPU(Free)(resident)); }

void triad(int n, const double* x, const double* y, double* z) {
  triad_twin<<<blocksFor(n), kBlock>>>(n, x, y, z);
  finish();
}

double dot(int n, const double* x, const double* y) {
  Workspace& space = workspace();
  dot_twin<<<space.resident_blocks, kBlock>>>(n, x, y, space.partials, space.results);
  finish();
  return space.results[0];
}

void stencil(int n, const double* x, double* z) {
  stencil_twin<<<dim3(blocksFor(n - 2), n - 2), kBlock>>>(n, x, z);
  finish();
}

void matmul(int n, const double* x, const double* y, double* z) {
  matmul_twin<<<dim3(blocksFor(n), n), kBlock>>>(n, x, y, z);
  finish();
}

void nested_matvec(int n, const double* x, const double* y, double* z) {
  nested_matvec_twin<<<n, kBlock>>>(n, x, y, z);
  finish();
}

void histogram(int n, const double* x, int64_t* counts) {
  Workspace& space = workspace();
  check(GPU(MemcpyAsync)(space.counts, counts, kBins * sizeof *counts, GPU(MemcpyHostToDevice)));
  histogram_twin<<<space.resident_blocks, kBlock>>>(n, x, space.counts);
  copy_back(counts, space.counts, kBins * sizeof *counts);
}

void daxpy(int n, double a, const double* x, double* y) {
  daxpy_twin<<<blocksFor(n), kBlock>>>(n, a, x, y);
  finish();
}

void spmv(int rows, int /*entries*/, const int* starts, const int* columns, const double* values,
          const double* x, double* y) {
  spmv_twin<<<blocksFor(rows), kBlock>>>(rows, starts, columns, values, x, y);
  finish();
}

void lattice_boltzmann(int n, double omega, const double* from, double* to) {
  lattice_boltzmann_twin<<<dim3(blocksFor(n), n), kBlock>>>(n, omega, from, to);
  finish();
}

void monte_carlo(int batches, double* sums) {
  Workspace& space = workspace();
  unsigned blocks = std::min(blocksFor(batches), space.resident_blocks);
  monte_carlo_twin<<<blocks, kBlock>>>(batches, space.partials, space.results);
  finish();
  std::copy_n(space.results, 3, sums);
}

void reaction_rates(int n, const double* x, const double* y, double* z) {
  reaction_rates_twin<<<blocksFor(n), kBlock>>>(n, x, y, z);
  finish();
}

void structure_factor(int n, const double* x, const double* y, double* z) {
  structure_factor_twin<<<blocksFor(n), kBlock>>>(n, x, y, z);
  finish();
}

void reconstruct(int n, const double* x, double* z) {
  reconstruct_twin<<<blocksFor(n), kBlock>>>(n, x, z);
  finish();
}

void deposit(int n, const double* x, const double* y, double* z) {
  deposit_twin<<<blocksFor(n), kBlock>>>(n, x, y, z);
  finish();
}

void indexed_by_thread(int n, const double* x, const double* y, double* z) {
  indexed_by_thread_twin<<<blocksFor(n), kBlock>>>(n, x, y, z);
  finish();
}

void block_sums(int blocks, const double* x, double* z) {
  block_sums_twin<<<blocks, kBlock>>>(x, z);
  finish();
}

void tiled_matmul(int n, const double* x, const double* y, double* z) {
  tiled_matmul_twin<<<dim3(n / kTile, n / kTile), kBlock>>>(n, x, y, z);
  finish();
}
