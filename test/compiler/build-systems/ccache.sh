#!/usr/bin/env bash
# ccache reuses objects, and notices a change that only a device can see.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

command -v ccache >/dev/null || skip "ccache is not installed"
unset CCACHE_DISABLE
export CCACHE_DIR=$PWD/cache
cat >a.c <<'EOF'
#ifdef __NVPTX__
#define VALUE 1
#else
#define VALUE 0
#endif
int main(void) {
  int x;
#pragma omp target map(from : x)
  x = VALUE;
  return x;
}
EOF
compile() { ccache ferry-cc --offload-arch=sm_90 -c a.c -o "$1"; }
compile first.o
compile again.o
sed -i 's/VALUE 1/VALUE 2/' a.c
compile changed.o
succeeds ccache --print-stats
prints '^cache_miss\s2$'
cmp first.o again.o
if cmp -s first.o changed.o; then fail "ccache gave a stale object"; fi
