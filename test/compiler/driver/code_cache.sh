#!/usr/bin/env bash
# A link builds only the device code that has changed, and the cache never changes its result.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
export FERRY_CACHE_DIR="$PWD/a cache"

cat >kernels.c <<'EOF'
#include <omp.h>
#include <stdio.h>
#pragma omp declare target
static int calls;
#pragma omp end declare target
static int scaled(void) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 10; i++) sum += 100 * i;
  return sum;
}
int kernels(void) {
  int sum = scaled();
#pragma omp target
  calls++;
#pragma omp target
  calls++;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 10; i++) sum += 10;
#pragma omp target map(sum)
  sum += calls;
  return sum;
}
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int kernels(void);
int main(void) { printf("one %d\n", kernels()); }
EOF
compile() { succeeds ferry-cc -O2 --offload-arch=cpu,sim-nvidia -c "$@"; }
entries() { find "$FERRY_CACHE_DIR" -name 'llvmcache-*' | wc -l; }
# links ADDED OUTPUT [FLAG...]: the link adds so many entries, and the program prints that.
links() {
  local before
  before=$(entries)
  succeeds ferry-cc main.o kernels.o "${@:3}" -o program
  (($(entries) - before == $1)) || fail "the link added $(($(entries) - before)) entries, not $1"
  for device in cpu sim; do
    FERRY_DEVICES=$device succeeds ./program
    prints "^$2$"
  done
}

# Two images, and a part for each kernel but one of the two that are alike.
mkdir "$FERRY_CACHE_DIR"
compile main.c kernels.c
links 6 'one 4602'

sed -i 's/one/two/' main.c
compile main.c
links 0 'two 4602'
FERRY_CACHE_SIZE=0 succeeds ferry-cc main.o kernels.o -o uncached
cmp program uncached || fail "the cache changed the program"

# The later kernels move down a line, and are still reused.
sed -i 's/sum += 100 \* i/\nsum += 200 * i/' kernels.c
compile kernels.c
links 3 'two 9102'
links 6 'two 9102' -fno-vectorize

for entry in "$FERRY_CACHE_DIR"/llvmcache-*; do truncate -s -9 "$entry"; done
links 0 'two 9102'

head -c 2M /dev/zero >"$FERRY_CACHE_DIR/llvmcache-stale"
touch -d '1 hour ago' "$FERRY_CACHE_DIR/llvmcache-stale"
touch "$FERRY_CACHE_DIR/other"
FERRY_CACHE_SIZE=1 succeeds ferry-cc main.o kernels.o -munsafe-fp-atomics -o program
[[ ! -e $FERRY_CACHE_DIR/llvmcache-stale && -e $FERRY_CACHE_DIR/other ]] || fail "wrongly pruned"

FERRY_CACHE_DIR=/dev/null/cache succeeds ferry-cc main.o kernels.o -o program
FERRY_CACHE_SIZE=large fails ferry-cc main.o kernels.o -o program
prints 'FERRY_CACHE_SIZE'
