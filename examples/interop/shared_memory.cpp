// Memory passes both ways between OpenMP and the CUDA or HIP runtime.
//
//   ferry-c++ -O2 shared_memory.cpp --offload-arch=sm_90 -I$CUDA/include -L$CUDA/lib64 -lcudart
//   ferry-c++ -O2 shared_memory.cpp --offload-arch=gfx942 -D__HIP_PLATFORM_AMD__ -I$ROCM/include
//             -L$ROCM/lib -lamdhip64
#include <omp.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#else
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#endif

static void check(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::exit(1);
}

int main() {
  constexpr int n = 1000;
  constexpr size_t bytes = n * sizeof(int);
  int device = omp_get_default_device();
  check(GPU(SetDevice)(device) == GPU(Success), "choosing the GPU");

  // The vendor's memory in a target region, by its device address.
  void* memory = nullptr;
  check(GPU(Malloc)(&memory, bytes) == GPU(Success), "allocating");
  int* theirs = static_cast<int*>(memory);
#pragma omp target teams loop is_device_ptr(theirs)
  for (int i = 0; i < n; i++) theirs[i] = i;

  // The same memory as the device's copy of a host array.
  std::vector<int> host(n);
  int* mapped = host.data();
  check(omp_target_associate_ptr(mapped, theirs, bytes, 0, device) == 0, "associating");
#pragma omp target teams loop
  for (int i = 0; i < n; i++) mapped[i] *= 2;
  check(omp_target_disassociate_ptr(mapped, device) == 0, "disassociating");

  // OpenMP's memory in the vendor's calls. The second copy waits for the first.
  void* ours = omp_target_alloc(bytes, device);
  check(GPU(Memcpy)(ours, theirs, bytes, GPU(MemcpyDeviceToDevice)) == GPU(Success), "copying");
  check(GPU(Memcpy)(mapped, ours, bytes, GPU(MemcpyDeviceToHost)) == GPU(Success), "fetching");
  for (int i = 0; i < n; i++) check(host[i] == 2 * i, "the values");

  omp_target_free(ours, device);
  check(GPU(Free)(theirs) == GPU(Success), "freeing");
  std::puts("the values are right");
}
