// NVIDIA's primitives for twins.h.
constexpr int kLanes = 32;

__device__ inline int threadIndex() { return threadIdx.x; }
__device__ inline int blockIndex() { return blockIdx.x; }
__device__ inline int blockRow() { return blockIdx.y; }
__device__ inline int blockCount() { return gridDim.x; }
__device__ inline void blockBarrier() { __syncthreads(); }
__device__ inline void deviceFence() { __threadfence(); }
__device__ inline double squareRoot(double x) { return sqrt(x); }
__device__ inline double logarithm(double x) { return log(x); }
__device__ inline double exponential(double x) { return exp(x); }
__device__ inline double sine(double x) { return sin(x); }
__device__ inline double cosine(double x) { return cos(x); }
__device__ inline double magnitude(double x) { return fabs(x); }
__device__ inline double power(double x, double y) { return pow(x, y); }

__device__ inline double shuffleDown(double value, int distance) {
  return __shfl_down_sync(~0U, value, distance);
}

template <typename T>
__device__ inline T fetchAdd(T* address, T value) {
  return atomicAdd(address, value);
}

#include "twins.h"
