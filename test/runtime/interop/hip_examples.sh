#!/usr/bin/env bash
# The examples that call HIP, and the benchmarks' HIP kernels, compile against HIP's own headers.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

rocm=${ROCM_PATH:-/usr}
[[ -e $rocm/include/hip/hip_runtime.h ]] || skip "the package libamdhip64-dev is not installed"
examples=$FERRY_SOURCE/examples/interop
flags=(--offload-arch=gfx942 -D__HIP_PLATFORM_AMD__ -idirafter "$rocm/include" -c)
succeeds ferry-c++ "${flags[@]}" "$examples/shared_memory.cpp"
if [[ -e $rocm/include/hipblas/hipblas.h ]]; then
  succeeds ferry-c++ "${flags[@]}" -DUSE_HIPBLAS "$examples/dgemm.cpp"
fi

# Debian's headers read a macro that Clang no longer defines.
succeeds clang-22 -x hip -std=c++17 -Werror --offload-arch=gfx1100 -nogpulib -nogpuinc \
  -include __clang_hip_runtime_wrapper.h -D__AMDGCN_WAVEFRONT_SIZE=32 -idirafter "$rocm/include" \
  --rocm-path="$rocm" -fsyntax-only "$FERRY_SOURCE/bench/suite/twins_launch.cu"
