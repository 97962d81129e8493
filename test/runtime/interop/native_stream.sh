#!/usr/bin/env bash
# An interop object hands out the vendor's own stream, and 'use' waits for the work on it.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >stream.c <<'EOF'
#include <dlfcn.h>
#include <string.h>
#include "check.h"

#ifdef WITH_HIP
static int hip_device, hip_stream, hip_waits;
int hipGetDeviceCount(int* count) { *count = 2; return 0; }
int hipGetDevice(int* device) { *device = hip_device; return 0; }
int hipSetDevice(int device) { hip_device = device; return 0; }
int hipStreamCreateWithFlags(void** stream, unsigned flags) {
  hip_stream = hip_device;
  *stream = &hip_stream;
  return 0;
}
int hipStreamSynchronize(void* stream) { hip_waits += stream == &hip_stream; return 0; }
int hipStreamDestroy(void* stream) { return 0; }
#endif

static void copy_with_cuda(omp_interop_t object, void* stream) {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  int (*make_current)(void*) = dlsym(driver, "cuCtxSetCurrent");
  int (*copy)(void*, void*, size_t, void*) = dlsym(driver, "cuMemcpyAsync");
  int value = 5, fetched = 0, *address = &value;
  CHECK(make_current(omp_get_interop_ptr(object, omp_ipr_device_context, NULL)) == 0);
#pragma omp target data map(to : value) device(1)
#pragma omp target data use_device_ptr(address) device(1)
  {
    CHECK(copy(&fetched, address, sizeof value, stream) == 0);
#pragma omp interop use(object)
    CHECK(fetched == 5);
  }
}

int main(void) {
  omp_interop_t object;
#pragma omp interop init(targetsync : object) device(1)
  void* stream = omp_get_interop_ptr(object, omp_ipr_targetsync, NULL);
  CHECK(stream != NULL);
  printf("%s from %s, with a %s\n", omp_get_interop_str(object, omp_ipr_fr_name, NULL),
         omp_get_interop_str(object, omp_ipr_vendor_name, NULL),
         omp_get_interop_type_desc(object, omp_ipr_targetsync));
  if (omp_get_interop_int(object, omp_ipr_fr_id, NULL) == omp_ifr_cuda)
    copy_with_cuda(object, stream);
#pragma omp interop destroy(object)
#ifdef WITH_HIP
  CHECK(hip_stream == 1 && hip_device == 0 && hip_waits == 1);
#endif
#pragma omp target
  {}
}
EOF
export DOUBLE_GPUS=2
ferry-cc --offload-arch=sm_90,gfx942,sim -I "$PROGRAMS" stream.c -o stream
succeeds on_double cuda ./stream
prints '^cuda from nvidia, with a cudaStream_t$'
succeeds on_double hsa ./stream
prints '^hsa from amd, with a hsa_queue_t\*$'

ferry-cc --offload-arch=gfx942,sim-amd -DWITH_HIP -rdynamic -I "$PROGRAMS" stream.c -o with_hip
succeeds on_double hsa ./with_hip
prints '^hip from amd, with a hipStream_t$'
DOUBLE_GPUS=3 fails on_double hsa ./with_hip
prints 'error: HIP sees 2 GPUs and OpenMP 3.*ROCR_VISIBLE_DEVICES'
