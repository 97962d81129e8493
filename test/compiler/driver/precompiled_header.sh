#!/usr/bin/env bash
# A precompiled header serves the host, and devices read its source.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

echo 'static inline int seven(void) { return 7; }' >common.h
cat >a.c <<'EOF'
int main(void) {
  int x = 0;
#pragma omp target map(from : x)
  x = seven();
  return x != 7;
}
EOF
ferry-cc -x c-header common.h -o other.pch
ferry-cc --offload-arch=cpu,sm_90 -include-pch other.pch a.c
FERRY_DEVICES=cpu succeeds ./a.out
