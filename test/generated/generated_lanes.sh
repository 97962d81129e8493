#!/usr/bin/env bash
# Generated loops with branches, inner loops and reductions give their serial result on vector lanes.
#
#   generated_lanes.sh [FIRST_SEED [COUNT]]
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

python3 -B "$FERRY_SOURCE/test/generated/lanes.py" "${1:-1}" "${2:-12}" >lanes.c
flags=(-w -O2 -ffp-contract=off --offload-arch=cpu -Rpass=ferry)
if on_x86; then flags+=(-march=x86-64-v3); fi
succeeds ferry-cc "${flags[@]}" lanes.c -lm -o lanes
prints 'side by side through their inner loop'
! on_x86 || grep -qw avx2 /proc/cpuinfo || skip "this processor lacks AVX2"
OMP_TARGET_OFFLOAD=mandatory succeeds timeout 20 ./lanes

if on_x86 && grep -qw avx512vl /proc/cpuinfo; then
  succeeds ferry-cc "${flags[@]}" -march=x86-64-v4 lanes.c -lm -o lanes
  prints 'side by side through their inner loop'
  OMP_TARGET_OFFLOAD=mandatory succeeds timeout 20 ./lanes
fi
