#!/usr/bin/env bash
# The examples that call CUDA and cuBLAS build for sm_90, and are right where there is a GPU.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cuda=${CUDA_HOME:-/usr/local/cuda}
[[ -e $cuda/include/cublas_v2.h ]] || skip "the CUDA toolkit and cuBLAS are not installed"
flags=(-O2 --offload-arch=sm_90 -DUSE_CUBLAS -I "$cuda/include" -L "$cuda/lib64"
  "-Wl,-rpath,$cuda/lib64" -lcublas -lcudart)
for example in dgemm shared_memory; do
  ferry-c++ "$FERRY_SOURCE/examples/interop/$example.cpp" "${flags[@]}" -o "$example.c++"
  ferry-fc "$FERRY_SOURCE/examples/interop/$example.F90" "${flags[@]}" -o "$example.fortran"
done

[[ -e /dev/nvidiactl ]] || skip "they build, but this machine has no NVIDIA GPU to run them"
for program in ./*.c++ ./*.fortran; do
  FERRY_DEVICES=cuda OMP_TARGET_OFFLOAD=mandatory succeeds "$program"
done
