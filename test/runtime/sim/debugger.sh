#!/usr/bin/env bash
# gdb stops at a source line inside a simulated kernel, and shows its variables.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

command -v gdb >/dev/null || skip "gdb is not installed"
gdb -nx -batch -ex run /bin/true 2>&1 | grep -q "exited normally" || skip "gdb cannot trace here"

cat >square.c <<'END'
int main(void) {
  int squares[100];
#pragma omp target teams distribute parallel for map(from : squares)
  for (int i = 0; i < 100; i++) {
    int square = i * i;
    squares[i] = square;
  }
  return squares[9] != 81;
}
END
ferry-cc -g -O0 --offload-arch=sim square.c -o square

for model in h100 mi300x; do
  FERRY_DEVICES=sim:$model succeeds timeout 120 gdb -nx -batch -ex 'break square.c:6 if i == 70' \
    -ex run -ex 'print square' -ex backtrace ./square
  prints 'Breakpoint 1.* at .*square.c:6' '= 4900$' 'startFiber'
done
