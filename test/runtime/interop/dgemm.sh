#!/usr/bin/env bash
# The dgemm examples hand mapped arrays to OpenBLAS on the cpu device.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

echo 'int main(void) {}' | ferry-cc -x c - -lopenblas 2>/dev/null || skip "OpenBLAS is not installed"
ferry-c++ -O2 --offload-arch=cpu "$FERRY_SOURCE/examples/interop/dgemm.cpp" -lopenblas -o c++
ferry-fc -O2 --offload-arch=cpu "$FERRY_SOURCE/examples/interop/dgemm.F90" -lopenblas -o fortran
for program in c++ fortran; do
  FERRY_DEVICES=cpu OMP_TARGET_OFFLOAD=mandatory succeeds "./$program"
  prints '^0 of 65536 elements are wrong$'
done
