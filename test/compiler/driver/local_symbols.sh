#!/usr/bin/env bash
# Static kernels and static or hidden declare-target variables stay each file's own.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >part.c <<'EOF'
#pragma omp begin declare target
static int own;
int HIDDEN;
#pragma omp end declare target

static int kernel(void) {
  int result;
  own = VALUE, HIDDEN = 10 * VALUE;
#pragma omp target map(always, to : own, HIDDEN) map(from : result)
  result = 100 * VALUE + HIDDEN + own;
  return result;
}

int NAME(void) { return kernel(); }
EOF
echo 'int one(void), two(void); int main(void) { return one() != 111 || two() != 222; }' >main.c
flags=('--offload-arch=cpu,sim-nvidia' -O2 -fvisibility=hidden -c part.c)
ferry-cc "${flags[@]}" -DNAME=one -DHIDDEN=first -DVALUE=1 -o one.o
ferry-cc "${flags[@]}" -DNAME=two -DHIDDEN=second -DVALUE=2 -o two.o
ferry-cc main.c one.o two.o
FERRY_DEVICES=cpu succeeds ./a.out
FERRY_DEVICES=sim succeeds ./a.out
