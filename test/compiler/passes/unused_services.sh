#!/usr/bin/env bash
# A GPU image asks for no service that it does not use, and a plain parallel region has no state.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >plain.c <<'EOF'
#include <omp.h>
#include <stdio.h>
void number(int* slots) {
#pragma omp target parallel map(from : slots[0 : 64])
  if (omp_get_level() == 1 && omp_get_thread_num() < 64) {
    slots[omp_get_thread_num()] = omp_get_num_threads();
    if (PRINTS) printf("done");
  }
}
EOF
optimised() { cat dump/gfx942.*.define-host-variables.ll >output; }

FERRY_DUMP_IR=dump succeeds ferry-cc -O2 -shared -fPIC --offload-arch=gfx942 -DPRINTS=0 plain.c
optimised
never_prints '^@__ferry_|addrspace\(3\)| alloca |s\.barrier|call .*@(__kmpc|omp)_'

FERRY_DUMP_IR=dump succeeds ferry-cc -O2 -shared -fPIC --offload-arch=gfx942 -DPRINTS=1 plain.c
optimised
prints '^@__ferry_messages = '
never_prints '^@__ferry_heap'
