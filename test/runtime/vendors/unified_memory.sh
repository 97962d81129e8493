#!/usr/bin/env bash
# A program that requires unified memory runs only where the GPU can follow host pointers.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >unified.c <<'EOF'
#include <stdlib.h>
#pragma omp requires unified_shared_memory
int main(void) {
  int* value = calloc(1, sizeof *value);
#pragma omp target
  *value = 5;
  return *value == 5 ? 0 : 3;
}
EOF
ferry-cc -O2 --offload-arch=sm_90,gfx942:xnack+,sim unified.c -o unified

DOUBLE_MODEL=gh200 succeeds on_double cuda ./unified
fails on_double cuda ./unified
one_error
prints 'pageable memory access'

for model in mi300a mi300x; do
  DOUBLE_MODEL=$model HSA_XNACK=1 succeeds on_double hsa ./unified
  DOUBLE_MODEL=$model HSA_XNACK=0 fails on_double hsa ./unified
  one_error
  prints 'XNACK|xnack'
done

# With XNACK off a map gives the GPU its pages. It makes them coarse-grained only on MI200, if asked.
cat >mapped.c <<'EOF'
#pragma omp requires unified_shared_memory
static int values[10000];
int main(void) {
#pragma omp target enter data map(to : values)
#pragma omp target
  {}
}
EOF
ferry-cc -O2 --offload-arch=gfx90a,gfx942,sim-amd mapped.c -o mapped
while read -r model xnack asked calls; do
  DOUBLE_TRACE=1 DOUBLE_MODEL=$model HSA_XNACK=$xnack \
    OMPX_ENABLE_GFX90A_COARSE_GRAIN_USM_MAPS=$asked succeeds on_double hsa ./mapped
  (($(grep -c svm_attributes_set output) == calls)) || fail "wrong advice for $model $xnack $asked"
done <<'EOF'
mi300a 0 0 1
mi300a 1 1 0
mi250x 1 0 0
mi250x 1 1 1
EOF
