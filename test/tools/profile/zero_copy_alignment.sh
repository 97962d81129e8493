#!/usr/bin/env bash
# Under zero-copy a misaligned array is a finding, and a discrete model counts migrated pages.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >program.c <<'END'
#include <stdlib.h>
int main(void) {
  int n = 1 << 16;
  double *good = aligned_alloc(256, 8 * n), *bad = (double *)aligned_alloc(256, 8 * n + 256) + 2;
  for (int i = 0; i < n; i++) good[i] = i;
#pragma omp target teams loop map(to : good[0:n]) map(from : bad[0:n])
  for (int i = 0; i < n; i++) bad[i] = good[i];
  return bad[9] != 9;
}
END
ferry-cc -O2 --offload-arch=sim-amd program.c -o program
export HSA_XNACK=1
FERRY_DEVICES=sim:mi300a succeeds ferry profile --json apu.json -- ./program
prints 'program.c:6: misaligned: bad: .*only 16 bytes'
jq -e '[.findings[].variable] == ["bad"] and .kernels[0].migrated_pages == 0' apu.json
OMPX_APU_MAPS=1 FERRY_DEVICES=sim:mi300x succeeds ferry profile --json discrete.json -- ./program
jq -e '.kernels[0].migrated_pages >= 256' discrete.json
