#!/usr/bin/env bash
# Directives become balanced NVTX and ROCTx ranges when those libraries are in the process.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

ferry-cc --offload-arch=cpu "$FERRY_SOURCE/test/runtime/traces/saxpy.c" -o saxpy
library() {
  echo "int puts(const char *); int $1RangePushA(const char *text) { return puts(text); }
        int $1RangePop(void) { return puts(\"pop\"); }" | clang-22 -shared -fPIC -x c - -o "$2"
}
balanced() {
  prints 'OpenMP kernel at .*saxpy.c:13:1'
  [[ $(grep -c '^OpenMP' output) == 3 && $(grep -c '^pop' output) == 3 ]] || fail "unbalanced"
}
library nvtx libnvToolsExt.so.1
library roctx libroctx64.so.4
LD_PRELOAD=./libroctx64.so.4 succeeds ./saxpy
balanced
LD_LIBRARY_PATH=. NVTX_INJECTION64_PATH=profiler.so succeeds ./saxpy
balanced
