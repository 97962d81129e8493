#!/usr/bin/env bash
# gdb stops at a line inside a kernel, and shows its variables.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

command -v gdb >/dev/null || skip "gdb is not installed"
gdb -batch -ex run /bin/true 2>&1 | grep -q 'exited normally' || skip "this machine forbids ptrace"
cat >a.c <<'EOF'
#include <omp.h>
int main(void) {
  int v[8] = {0, 10, 20, 30, 40, 50, 60, 70};
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 8; i++) {
    int on_device = !omp_is_initial_device();
    v[i] += on_device;
  }
}
EOF
ferry-cc -g --offload-arch=cpu,sim a.c
for device in cpu sim:h100 sim:mi300x; do
  FERRY_DEVICES=$device succeeds gdb -nx -batch -ex 'break a.c:7 if i == 3' -ex run \
    -ex 'print on_device' -ex 'print v[i]' ./a.out
  prints 'a.c:7' '^[$]1 = 1$' '^[$]2 = 30$'
done
