#!/usr/bin/env bash
# In the steady state an empty region asks the vendor's library for one launch and one wait.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >empty.c <<'EOF'
#include <stdio.h>
int main(void) {
  for (int i = 0; i < 300; i++) {
    if (i == 299) fputs("start\n", stderr);
#pragma omp target
    {}
  }
  fputs("end\n", stderr);
}
EOF
ferry-cc -O2 --offload-arch=sm_90,gfx942,sim empty.c -o empty

calls_are() {
  DOUBLE_TRACE=1 succeeds on_double "$1" ./empty
  local calls
  calls=$(sed -n '/^start/,/^end/s/^double: //p' output | uniq | xargs)
  [[ $calls == "${*:2}" ]] || fail "$1 made these calls: $calls"
}

calls_are cuda cuCtxGetCurrent cuLaunchKernel cuCtxGetCurrent cuStreamSynchronize
calls_are hsa hsa_signal_silent_store_relaxed hsa_queue_add_write_index_relaxed \
  hsa_queue_load_read_index_scacquire hsa_signal_store_screlease hsa_signal_wait_scacquire
