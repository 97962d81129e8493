#!/usr/bin/env bash
# On NVIDIA, an atomic update that may meet a stack variable tests for one first; others do not.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >atomics.c <<'EOF'
__attribute__((noinline)) static void add(int* counter) {
#pragma omp atomic
  *counter += 2;
}
int main(void) {
  int total = 0;
#pragma omp target map(total)
  {
    int local = 3;
    add(COUNTER);
    add(&total);
    total += local;
  }
  return total != 7;
}
EOF
export FERRY_DUMP_IR=dump FERRY_DEVICES=sim
guarded() { cat dump/sim-nvidia.*.guard-stack-atomics.ll >output; }

succeeds ferry-cc -O2 --offload-arch=sim-nvidia '-DCOUNTER=&local' atomics.c
succeeds ./a.out
guarded
prints 'call .*isspacep.local'

succeeds ferry-cc -O2 --offload-arch=sim-nvidia '-DCOUNTER=&total' atomics.c
guarded
never_prints 'isspacep'
