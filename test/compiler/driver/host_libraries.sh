#!/usr/bin/env bash
# A kernel on the cpu device calls a shared library of the link.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

echo 'int from_library(void) { return 5; }' | gcc -x c -shared -fPIC - -o libhost.so
cat >a.c <<'EOF'
int from_library(void);
int main(void) {
  int x = 0;
#pragma omp target map(from : x)
  x = from_library();
  return x != 5;
}
EOF
ferry-cc --offload-arch=cpu a.c -L. -lhost -Wl,-rpath,"$PWD"
OMP_TARGET_OFFLOAD=mandatory succeeds ./a.out
