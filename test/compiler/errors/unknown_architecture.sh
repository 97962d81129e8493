#!/usr/bin/env bash
# A misspelt architecture or triple is answered with the nearest valid one.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

fails ferry-cc --offload-arch=cpu,sm90 -c twice.c
prints "unknown architecture 'sm90'; did you mean 'sm_90'"
one_error
fails ferry-fc --offload-arch=gfx942:xnak+ -c a.f90
prints "did you mean 'gfx942:xnack\+'"
fails ferry-c++ -fopenmp-targets=nvptx-nvidia-cuda -c twice.c
prints "unknown offload target 'nvptx-nvidia-cuda'; did you mean 'nvptx64-nvidia-cuda'"
fails ferry-cc -Xopenmp-target=amdgcn-amd-amdhsa -march=sm_90 -c twice.c
prints "'sm_90' is not a processor of amdgcn-amd-amdhsa"
