// The hand-written twins of the kernels in suite.h: the same algorithms, for blocks of kBlock
// threads. twins.cu and twins.hip supply the vendor's primitives and include this file.
#pragma once

#include "constants.h"

#define KERNEL extern "C" __global__ __launch_bounds__(kBlock) void

// The cross-block step of a reduction: the last block to arrive adds up everyone's partial sums.
struct Partials {
  unsigned arrived;
  double sums[3][4096];
};

__device__ inline int globalThread() { return blockIndex() * kBlock + threadIndex(); }

// The result is valid in thread 0.
__device__ inline double blockSum(double value) {
  __shared__ double of_warp[kBlock / kLanes];
  for (int distance = kLanes / 2; distance > 0; distance /= 2)
    value += shuffleDown(value, distance);
  if (threadIndex() % kLanes == 0) of_warp[threadIndex() / kLanes] = value;
  blockBarrier();
  if (threadIndex() == 0)
    for (int warp = 1; warp < kBlock / kLanes; warp++) value += of_warp[warp];
  blockBarrier();
  return value;
}

template <int kCount>
__device__ void gridSum(const double (&values)[kCount], Partials* partials, double* results) {
  __shared__ bool last;
  for (int k = 0; k < kCount; k++) {
    double sum = blockSum(values[k]);
    if (threadIndex() == 0) partials->sums[k][blockIndex()] = sum;
  }
  if (threadIndex() == 0) {
    deviceFence();
    last = fetchAdd(&partials->arrived, 1U) == blockCount() - 1U;
    deviceFence();
  }
  blockBarrier();
  if (!last) return;
  for (int k = 0; k < kCount; k++) {
    double sum = 0;
    for (int block = threadIndex(); block < blockCount(); block += kBlock)
      sum += static_cast<volatile double&>(partials->sums[k][block]);
    sum = blockSum(sum);
    if (threadIndex() == 0) results[k] = sum;
  }
  if (threadIndex() == 0) partials->arrived = 0;
}

KERNEL triad_twin(int n, const double* __restrict__ x, const double* __restrict__ y,
                  double* __restrict__ z) {
  int i = globalThread();
  if (i < n) z[i] = x[i] + 0.5 * y[i];
}

KERNEL dot_twin(int n, const double* __restrict__ x, const double* __restrict__ y,
                Partials* partials, double* result) {
  double sum = 0;
#pragma unroll 4
  for (int i = globalThread(); i < n; i += blockCount() * kBlock) sum += x[i] * y[i];
  gridSum({sum}, partials, result);
}

// This twin, matmul's and the lattice's are launched on a two-dimensional grid, a row at a time.
KERNEL stencil_twin(int n, const double* __restrict__ x, double* __restrict__ z) {
  int i = globalThread() + 1, j = blockRow() + 1;
  if (i < n - 1)
    z[j * n + i] =
        0.25 * (x[j * n + i - 1] + x[j * n + i + 1] + x[(j - 1) * n + i] + x[(j + 1) * n + i]);
}

KERNEL matmul_twin(int n, const double* __restrict__ x, const double* __restrict__ y,
                   double* __restrict__ z) {
  int i = blockRow(), j = globalThread();
  if (j >= n) return;
  double sum = 0;
#pragma unroll 4
  for (int k = 0; k < n; k++) sum += x[i * n + k] * y[k * n + j];
  z[i * n + j] = sum;
}

KERNEL nested_matvec_twin(int n, const double* __restrict__ x, const double* __restrict__ y,
                          double* __restrict__ z) {
  int row = blockIndex();
  double sum = 0;
#pragma unroll 4
  for (int column = threadIndex(); column < n; column += kBlock)
    sum += x[row * n + column] * y[column];
  sum = blockSum(sum);
  if (threadIndex() == 0) z[row] = sum;
}

KERNEL histogram_twin(int n, const double* __restrict__ x, unsigned long long* counts) {
  static_assert(kBins == kBlock, "a thread a bin");
  __shared__ unsigned of_block[kBins];
  of_block[threadIndex()] = 0;
  blockBarrier();
#pragma unroll 4
  for (int i = globalThread(); i < n; i += blockCount() * kBlock)
    fetchAdd(&of_block[static_cast<int>(x[i])], 1U);
  blockBarrier();
  fetchAdd(&counts[threadIndex()], static_cast<unsigned long long>(of_block[threadIndex()]));
}

KERNEL daxpy_twin(int n, double a, const double* __restrict__ x, double* __restrict__ y) {
  int i = globalThread();
  if (i < n) y[i] += a * x[i];
}

KERNEL spmv_twin(int rows, const int* __restrict__ starts, const int* __restrict__ columns,
                 const double* __restrict__ values, const double* __restrict__ x,
                 double* __restrict__ y) {
  int row = globalThread();
  if (row >= rows) return;
  double sum = 0;
#pragma unroll 4
  for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

__device__ inline double relax(double f, double omega, double weight, double along, double base) {
  return f + omega * (weight * (base + along * (3 + 4.5 * along)) - f);
}

KERNEL lattice_boltzmann_twin(int n, double omega, const double* __restrict__ from,
                              double* __restrict__ to) {
  constexpr int kEast[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
  constexpr int kNorth[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  int i = globalThread(), j = blockRow(), cells = n * n;
  if (i >= n) return;
  const int column[3] = {i == 0 ? n - 1 : i - 1, i, i == n - 1 ? 0 : i + 1};
  const int row[3] = {(j == 0 ? n - 1 : j - 1) * n, j * n, (j == n - 1 ? 0 : j + 1) * n};
  double f[9];
#pragma unroll
  for (int k = 0; k < 9; k++) f[k] = from[k * cells + row[1 - kNorth[k]] + column[1 - kEast[k]]];
  double density = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
  double inverse = 1 / density;
  double u = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) * inverse;
  double v = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) * inverse;
  double base = 1 - 1.5 * (u * u + v * v);
  const double along[9] = {0, u, v, -u, -v, u + v, v - u, -u - v, u - v};
#pragma unroll
  for (int k = 0; k < 9; k++) {
    double weight = density * (k == 0 ? 4.0 / 9 : k < 5 ? 1.0 / 9 : 1.0 / 36);
    to[k * cells + row[1] + i] = relax(f[k], omega, weight, along[k], base);
  }
}

KERNEL monte_carlo_twin(int batches, Partials* partials, double* results) {
  double sum_x = 0, sum_y = 0, accepted = 0;
  for (int batch = globalThread(); batch < batches; batch += blockCount() * kBlock) {
    unsigned state = kSeed, power = kMultiplier;
    for (int skip = batch * 2 * kPairsPerBatch; skip > 0; skip >>= 1) {
      if (skip & 1) state = state * power & kMask;
      power = power * power & kMask;
    }
    for (int pair = 0; pair < kPairsPerBatch; pair++) {
      state = state * kMultiplier & kMask;
      double x = state * 0x1p-30 - 1;
      state = state * kMultiplier & kMask;
      double y = state * 0x1p-30 - 1, square = x * x + y * y;
      if (square > 1) continue;
      double scale = squareRoot(-2 * logarithm(square) / square);
      sum_x += x * scale, sum_y += y * scale, accepted += 1;
    }
  }
  gridSum({sum_x, sum_y, accepted}, partials, results);
}

KERNEL reaction_rates_twin(int n, const double* __restrict__ x, const double* __restrict__ y,
                           double* __restrict__ z) {
  int i = globalThread();
  if (i < n) z[i] = power(x[i], 1.5) * exponential(-2 / x[i]) + logarithm(y[i] + x[i]);
}

KERNEL structure_factor_twin(int n, const double* __restrict__ x, const double* __restrict__ y,
                             double* __restrict__ z) {
  int i = globalThread();
  if (i >= n) return;
  double re = 0, im = 0;
  for (int k = 0; k < kModes; k++) re += cosine(x[i] * y[k]), im += sine(x[i] * y[k]);
  z[i] = re * re + im * im;
}

KERNEL reconstruct_twin(int n, const double* __restrict__ x, double* __restrict__ z) {
  int i = globalThread(), steepest = 0;
  if (i >= n) return;
  double d[4], slope = 0;
  for (int k = 0; k < 4; k++) d[k] = x[i + k + 1] - x[i + k];
  for (int k = 1; k < 4; k++)
    if (magnitude(d[k]) > magnitude(d[steepest])) steepest = k;
  for (int k = 0; k < 4; k++) slope += d[k] / (1 + magnitude(d[k] - d[steepest]));
  z[i] = slope;
}

KERNEL deposit_twin(int n, const double* __restrict__ x, const double* __restrict__ y, double* z) {
  int i = globalThread();
  if (i < n) fetchAdd(&z[static_cast<int>(x[i] * 1000) % kCells], y[i]);
}

KERNEL indexed_by_thread_twin(int n, const double* __restrict__ x, const double* __restrict__ y,
                              double* __restrict__ z) {
  int i = globalThread();
  if (i < n) z[i] = x[i] * y[i];
}

KERNEL block_sums_twin(const double* __restrict__ x, double* __restrict__ z) {
  __shared__ double part[kBlock];
  int t = threadIndex();
  part[t] = x[globalThread()];
  for (int half = kBlock / 2; half; half /= 2) {
    blockBarrier();
    if (t < half) part[t] += part[t + half];
  }
  if (t == 0) z[blockIndex()] = part[0];
}

KERNEL tiled_matmul_twin(int n, const double* __restrict__ x, const double* __restrict__ y,
                         double* __restrict__ z) {
  __shared__ double left[kTile][kTile], right[kTile][kTile];
  int r = threadIndex() / kTile, s = threadIndex() % kTile;
  int row = blockRow() * kTile + r, column = blockIndex() * kTile + s;
  double sum = 0;
  for (int step = 0; step < n; step += kTile) {
    left[r][s] = x[row * n + step + s], right[r][s] = y[(step + r) * n + column];
    blockBarrier();
    for (int k = 0; k < kTile; k++) sum += left[r][k] * right[k][s];
    blockBarrier();
  }
  z[row * n + column] = sum;
}
