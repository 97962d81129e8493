#!/usr/bin/env bash
# One cpu image holds code for three vector units, and runs the widest that it is allowed to.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
on_x86 || skip "Arm has one vector unit"

# Only a fused multiply-add, which came with AVX2, keeps the low bits of this product.
cat >fused.c <<'EOF'
#include <stdio.h>
int main(void) {
  double x[100];
  for (int i = 0; i < 100; i++) x[i] = 1 + 0x1p-30;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 100; i++) x[i] = x[i] * x[i] - (1 + 0x1p-29);
  puts(x[50] == 0 ? "separate" : "fused");
}
EOF
succeeds ferry-cc -O2 --offload-arch=cpu fused.c -o fused
succeeds ferry kernels --extract images fused
succeeds objdump -d images/*.so
prints '%xmm' '%ymm' '%zmm'

FERRY_CPU_VECTORS=sse2 succeeds ./fused
prints separate
FERRY_CPU_VECTORS=avx5 fails ./fused
prints "FERRY_CPU_VECTORS is 'avx5'; did you mean 'avx2'"
grep -qw avx2 /proc/cpuinfo || skip "this machine has no AVX2"
succeeds ./fused
prints fused
