#!/usr/bin/env bash
# -E shows the host's text once, and dependency files list every device's headers.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

touch 'host only.h' gpu.h
cat >a.c <<'EOF'
#ifdef __NVPTX__
#include "gpu.h"
int on_gpu;
#else
#include "host only.h"
int on_host;
#endif
EOF
succeeds ferry-cc --offload-arch=cpu,sm_90 -E a.c
[[ $(grep -c '^int on_' output) == 1 ]] || fail "should print the text once"
prints on_host

succeeds ferry-cc --offload-arch=sm_90 -MM a.c
prints '^a.o: a.c host\\ only.h \\$' '^  gpu.h$'
ferry-cc --offload-arch=sm_90 -MMD -MP -MF deps -MT x.o -c a.c
succeeds cat deps
prints '^x.o: a.c host\\ only.h \\$' '^  gpu.h$' '^gpu.h:$'
