#!/usr/bin/env bash
# A front end's crash shows its first error and the file's name, and leaves no object.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

printf 'int first = missing;\nint second = absent;\n#pragma clang __debug crash\n' >a.c
fails ferry-cc -c a.c
prints "a.c:1:13: error: use of undeclared identifier 'missing'" "clang crashed.* while building 'a.c'"
never_prints 'absent|Stack dump'

printf '#ifdef __NVPTX__\n#pragma clang __debug crash\n#endif\n' >b.c
fails ferry-cc --offload-arch=sm_90 -c b.c
prints "crashed.* while building 'b.c' for sm_90"
[[ ! -e a.o && ! -e b.o ]] || fail "an object was left"
