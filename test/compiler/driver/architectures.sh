#!/usr/bin/env bash
# Every way of naming devices gives their images, with no flag on the link.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

ferry-cc -c main.c
builds() {
  local expected=$1 actual
  shift
  ferry-cc "$@" -c twice.c
  ferry-cc main.o twice.o
  actual=$(ferry kernels --json a.out | jq -r 'map(.arch) | sort | join(" ")')
  [[ $actual == "$expected" ]] || fail "$* gave '$actual', not '$expected'"
}

builds "cpu gfx942:xnack+ sim-amd sim-nvidia sm_80 sm_90" \
  --offload-arch=CPU,sim,sm_80 --offload-arch=sm_90,gfx942:xnack+,sm_80
builds "cpu gfx90a" -fopenmp-targets=amdgcn-amd-amdhsa,x86_64-pc-linux-gnu \
  -Xopenmp-target=amdgcn-amd-amdhsa -march=gfx90a
builds "sm_90" -fopenmp -fopenmp-targets=nvptx64-nvidia-cuda -Xopenmp-target -march=sm_90
builds "gfx1030 gfx1151 gfx1201 sim-radeon" --offload-arch=gfx1030,gfx1151,gfx1201,sim-radeon
builds "sm_103a sm_110 sm_121 sm_88" --offload-arch=sm_88,sm_103a,sm_110,sm_121
