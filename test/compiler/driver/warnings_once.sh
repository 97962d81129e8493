#!/usr/bin/env bash
# A warning or an error is shown once, however many devices there are.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

echo 'void f(void) { int idle; }' >a.c
succeeds ferry-cc --offload-arch=cpu,sm_90,gfx942 -Wall -c a.c
[[ $(grep -c 'warning: unused' output) == 1 ]] || fail "should warn once"

printf '#if defined __NVPTX__ || defined __AMDGPU__\n#error not here\n#endif\n' >b.c
fails ferry-cc --offload-arch=sm_90,gfx942 -c b.c
one_error
[[ ! -e b.o ]] || fail "an object was left"
