#!/usr/bin/env bash
# Programs of test/programs that use the most kinds of ordering and mapping get no report.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/runtime/checker/faults.bash
source "$FERRY_SOURCE/test/runtime/checker/faults.bash"

for program in constructs/synchronization.c samples/nested_parallelism.cpp tasks/async_diamond.c \
  cpu/block_kernels.c tasks/overlap.c fortran/descriptors.f90 fortran/mapped_firstprivate.f90 \
  shapes/simd_privates.f90 directives/tasks.f90; do
  build_checked "$PROGRAMS/$program" -O2
  for devices in cpu:2 sim:h100:2; do
    FERRY_DEVICES=$devices succeeds timeout 120 ./checked
    never_prints 'error|warning'
  done
done
