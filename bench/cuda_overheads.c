// What a directive costs on an NVIDIA GPU, beside the bare CUDA calls that do the same.
//
//   ferry-cc -O2 --offload-arch=native cuda_overheads.c -I$CUDA/include -L$CUDA/lib64
//            -L$CUDA/lib64/stubs -lcudart_static -lcuda
//
// The two sides take turns, and each line has the best round of each.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kRounds = 7, kLaunches = 2000 };
static const size_t kBytes = (size_t)1 << 30;

static const char kEmptyKernel[] =
    ".version 7.0\n.target sm_70\n.address_size 64\n.visible .entry empty() { ret; }\n";

static CUfunction empty;
static CUstream stream;
static char *host, *device;

#define MUST(call)                                                  \
  do {                                                              \
    int status = (call);                                            \
    if (status != 0) {                                              \
      fprintf(stderr, "%s failed with status %d\n", #call, status); \
      exit(1);                                                      \
    }                                                               \
  } while (0)

static void launch(void) { MUST(cuLaunchKernel(empty, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL)); }

static void regions(void) {
  for (int i = 0; i < kLaunches; i++) {
#pragma omp target
    {
    }
  }
}

static void launches_with_waits(void) {
  for (int i = 0; i < kLaunches; i++) {
    launch();
    MUST(cuStreamSynchronize(stream));
  }
}

static void chain(void) {
  for (int i = 0; i < kLaunches; i++) {
#pragma omp target nowait depend(inout : host)
    {
    }
  }
#pragma omp taskwait
}

static void launches_back_to_back(void) {
  for (int i = 0; i < kLaunches; i++) launch();
  MUST(cuStreamSynchronize(stream));
}

// The map pays for its allocation too; the bare copies do not.
static void map_to(void) {
#pragma omp target data map(to : host[0 : kBytes])
  {
  }
}

static void map_from(void) {
#pragma omp target data map(from : host[0 : kBytes])
  {
  }
}

static void copy_to(void) {
  MUST(cudaMemcpy(device, host, kBytes, cudaMemcpyHostToDevice));
  MUST(cudaDeviceSynchronize());
}

static void copy_from(void) { MUST(cudaMemcpy(host, device, kBytes, cudaMemcpyDeviceToHost)); }

static void compare(const char* name, void (*ferry)(void), void (*cuda)(void), int count,
                    double goal) {
  void (*sides[])(void) = {ferry, cuda};
  double best[] = {1e9, 1e9};
  for (int turn = 0; turn < 2 * kRounds; turn++) {
    double start = omp_get_wtime();
    sides[turn % 2]();
    double seconds = omp_get_wtime() - start;
    if (seconds < best[turn % 2]) best[turn % 2] = seconds;
  }
  printf("%-16s %12.2f %12.2f %8.2f %8.2f\n", name, 1e6 * best[0] / count, 1e6 * best[1] / count,
         best[0] / best[1], goal);
}

int main(void) {
  omp_interop_t gpu;
#pragma omp interop init(targetsync : gpu)
  if (omp_get_interop_int(gpu, omp_ipr_fr_id, NULL) != omp_ifr_cuda) {
    fputs("the default device is not an NVIDIA GPU\n", stderr);
    return 1;
  }
  MUST(cudaSetDevice(omp_get_interop_int(gpu, omp_ipr_device, NULL)));
  MUST(cudaMalloc((void**)&device, kBytes));
  MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  CUmodule module;
  MUST(cuModuleLoadData(&module, kEmptyKernel));
  MUST(cuModuleGetFunction(&empty, module, "empty"));
  MUST(posix_memalign((void**)&host, 4096, kBytes));
  memset(host, 1, kBytes);

  printf("%-16s %12s %12s %8s %8s\n", "", "Ferry (us)", "CUDA (us)", "ratio", "goal");
  compare("empty_region", regions, launches_with_waits, kLaunches, 1.15);
  compare("nowait_chain", chain, launches_back_to_back, kLaunches, 1.5);
  compare("map_to_1GiB", map_to, copy_to, 1, 1);
  compare("map_from_1GiB", map_from, copy_from, 1, 1);
#pragma omp interop destroy(gpu)
}
