#!/usr/bin/env bash
# The examples of ./dev demo give the host's answer on the device.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

ferry-cc -O3 "$FERRY_SOURCE/examples/heat.c" -o c
ferry-fc -O3 "$FERRY_SOURCE/examples/heat.f90" -o fortran
for program in ./c ./fortran; do
  OMP_TARGET_OFFLOAD=mandatory succeeds "$program"
  prints '^device .* ms, total heat [1-9]'
done
