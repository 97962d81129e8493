#!/usr/bin/env bash
# Generated kernels give the same results on cpu as vectorised loops (-O2) and as written (-O0).
#
#   block_kernels.sh [SEED...]
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

for seed in "${@:-1}"; do
  python3 -B "$FERRY_SOURCE/test/generated/blocks.py" "$seed" 10 >blocks.c
  succeeds ferry-cc -w -O0 --offload-arch=cpu blocks.c -o fibers
  succeeds ferry-cc -w -O2 --offload-arch=cpu -Rpass=ferry blocks.c -o loops
  prints 'block kernel: a team runs on one core'
  timeout 20 ./fibers >expected || fail "seed $seed: the fibers failed"
  for vectors in sse2 avx512; do
    FERRY_CPU_VECTORS=$vectors timeout 20 ./loops | diff expected - || fail "seed $seed, $vectors"
  done
done
