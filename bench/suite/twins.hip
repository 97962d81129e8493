// AMD's primitives for twins.h. They are Clang's built-ins, which HIP's headers wrap, so that the
// kernels compile and their registers can be counted on a machine with no ROCm.
#ifndef __global__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#endif
#ifndef __launch_bounds__
#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#endif

extern "C" __device__ __attribute__((pure)) double __ocml_log_f64(double);
extern "C" __device__ __attribute__((pure)) double __ocml_exp_f64(double);
extern "C" __device__ __attribute__((pure)) double __ocml_sin_f64(double);
extern "C" __device__ __attribute__((pure)) double __ocml_cos_f64(double);
extern "C" __device__ __attribute__((pure)) double __ocml_pow_f64(double, double);

#ifdef __GFX9__
constexpr int kLanes = 64;
#else
constexpr int kLanes = 32;
#endif

__device__ inline int threadIndex() { return __builtin_amdgcn_workitem_id_x(); }
__device__ inline int blockIndex() { return __builtin_amdgcn_workgroup_id_x(); }
__device__ inline int blockRow() { return __builtin_amdgcn_workgroup_id_y(); }
__device__ inline int blockCount() {
  return *(const __attribute__((address_space(4))) int*)__builtin_amdgcn_implicitarg_ptr();
}
__device__ inline void deviceFence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__device__ inline double squareRoot(double x) { return __builtin_sqrt(x); }
__device__ inline double logarithm(double x) { return __ocml_log_f64(x); }
__device__ inline double exponential(double x) { return __ocml_exp_f64(x); }
__device__ inline double sine(double x) { return __ocml_sin_f64(x); }
__device__ inline double cosine(double x) { return __ocml_cos_f64(x); }
__device__ inline double magnitude(double x) { return __builtin_fabs(x); }
__device__ inline double power(double x, double y) { return __ocml_pow_f64(x, y); }

__device__ inline void blockBarrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

__device__ inline double shuffleDown(double value, int distance) {
  using Halves = int __attribute__((ext_vector_type(2)));
  Halves halves = __builtin_bit_cast(Halves, value);
  int source = (threadIndex() + distance) * 4;  // in bytes; the hardware wraps it to the wave
  halves = {__builtin_amdgcn_ds_bpermute(source, halves.x),
            __builtin_amdgcn_ds_bpermute(source, halves.y)};
  return __builtin_bit_cast(double, halves);
}

template <typename T>
__device__ inline T fetchAdd(T* address, T value) {
  return __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

#include "twins.h"
