#!/usr/bin/env bash
# A program finds AMD's runtime, reads its clock, and stops a kernel with no trap.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >amd.c <<'EOF'
#include <assert.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
int main(int count, char** arguments) {
  char how = count > 1 ? arguments[1][0] : 0;
  double tick = 0;
#pragma omp target parallel num_threads(70) map(tick)
  if (omp_get_thread_num() == 3) {
    assert(how != 'a');
    if (how == 'e') exit(42);
    tick = omp_get_wtick();
  }
  printf("%.0f MHz\n", 1e-6 / tick);
}
EOF
succeeds ferry-cc -O2 --offload-arch=gfx90a,gfx942,gfx1100,sim-amd,sim-radeon amd.c -o amd

for driver in old new; do
  DOUBLE_DRIVER=$driver DOUBLE_MODEL=mi250x succeeds on_double hsa ./amd
  prints '^25 MHz$'
done
for model in mi300x radeon; do
  DOUBLE_MODEL=$model succeeds on_double hsa ./amd
  prints '^100 MHz$'
done

# ROCM_PATH comes before the system's library, which the build needs and so is always there.
mkdir rocm
ln -s "$FERRY_BUILD/test/doubles" rocm/lib
ROCM_PATH=$PWD/rocm FERRY_DEVICES=hsa DOUBLE_MODEL=mi250x succeeds ./amd
prints '^25 MHz$'

export FERRY_SIM_TIMEOUT=1
fails on_double hsa timeout 60 ./amd assert
one_error
prints "^amd.c:10: error: assertion .* failed on the device"
never_prints 'GPU core'
status=0
on_double hsa timeout 60 ./amd exit >output 2>&1 || status=$?
((status == 42)) || fail "exit(42) gave status $status"
never_prints .
