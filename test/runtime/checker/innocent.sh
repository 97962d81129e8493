#!/usr/bin/env bash
# Correct programs get no report, in any memory mode.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/runtime/checker/faults.bash
source "$FERRY_SOURCE/test/runtime/checker/faults.bash"

echo 'int unseen[256];
void fill_unseen(void) { for (int i = 0; i < 256; i++) unseen[i] = -1; }
void fill_with_zeros(int *v, int n) { while (n--) v[n] = 0; }' | clang-22 -x c -c - -o unseen.o

quietly() {
  succeeds env "$@" ./checked
  never_prints .
}

ARCHS=cpu,sim build_checked "$FERRY_SOURCE/test/runtime/checker/innocent.c" -O2 -fopenmp-version=51 unseen.o
quietly FERRY_DEVICES=cpu
quietly FERRY_DEVICES=sim:h100 FERRY_SIM_SEED=1
quietly FERRY_DEVICES=sim:mi300x
quietly FERRY_DEVICES=cpu ONE_COPY=1 OMPX_APU_MAPS=1
quietly FERRY_DEVICES=sim:mi300a ONE_COPY=1 HSA_XNACK=1

ARCHS=cpu,sim build_checked "$FERRY_SOURCE/test/runtime/checker/innocent.f90" -O2
quietly FERRY_DEVICES=cpu
quietly FERRY_DEVICES=sim:h100

echo 'void twice(int n, float* v) {
#pragma omp target teams distribute parallel for simd map(v[:n])
  for (int i = 0; i < n; i++) v[i] *= 2;
}' >simd.c
succeeds ferry-cc -O2 -Werror -fsanitize=offload --offload-arch=cpu -c simd.c

# A host pointer is no fault where the mode allows it, and a race still is.
samples=$FERRY_SOURCE/test/runtime/checker/samples
ARCHS=cpu,sim-amd build_checked "$samples/shallow_struct.c" -O2
quietly FERRY_DEVICES=cpu OMPX_APU_MAPS=1
quietly FERRY_DEVICES=sim:mi300x HSA_XNACK=1
ARCHS=cpu build_checked "$samples/shallow_struct.c" -fopenmp-force-usm
quietly FERRY_DEVICES=cpu
ARCHS=cpu build_checked "$samples/missing_reduction.c" -fopenmp-force-usm
DEVICES=cpu finds_faults "$samples/missing_reduction.c"
