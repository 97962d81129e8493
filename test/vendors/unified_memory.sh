#!/usr/bin/env bash
# A program that requires unified memory runs only where the GPU can follow host pointers.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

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

# A map marks its range coarse-grained; with XNACK off it also gives the GPU the pages.
cat >mapped.c <<'EOF'
#pragma omp requires unified_shared_memory
static int values[10000];
int main(void) {
#pragma omp target enter data map(to : values)
#pragma omp target
  {}
}
EOF
ferry-cc -O2 --offload-arch=gfx942,sim-amd mapped.c -o mapped
for xnack in 0 1; do
  DOUBLE_TRACE=1 DOUBLE_MODEL=mi300a HSA_XNACK=$xnack succeeds on_double hsa ./mapped
  (($(grep -c svm_attributes_set output) == 2 - xnack)) || fail "wrong advice with XNACK $xnack"
done
