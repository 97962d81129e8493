#!/usr/bin/env bash
# A program that uses most of the runtime is right on both doubles, or fails clearly with them.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >program.c <<'EOF'
#include "check.h"
enum { N = 3000 };
#pragma omp begin declare target
int scale = 1;
#pragma omp end declare target

int main(void) {
  static double x[N], y[N];
  struct { double* values; int count; } view = {y, N};
  int last = omp_get_num_devices() - 1;
  for (int i = 0; i < N; i++) x[i] = i;
  scale = 3;
#pragma omp target update to(scale)
#pragma omp target data map(to : x) map(from : y)
  {
#pragma omp target teams loop nowait depend(out : y)
    for (int i = 0; i < N; i++) y[i] = scale * x[i];
#pragma omp target teams loop nowait depend(inout : y) map(view, view.values[0 : N])
    for (int i = 0; i < N; i++) view.values[i] += view.count;
#pragma omp taskwait
    double *copy = omp_target_alloc(sizeof y, last), sum = 0;
    if (!copy || omp_target_memcpy(copy, omp_get_mapped_ptr(y, 0), sizeof y, 0, 0, last, 0)) {
      fputs("error: the routine returned a failure\n", stderr);
      exit(1);
    }
#pragma omp target teams loop reduction(+ : sum) is_device_ptr(copy) device(last)
    for (int i = 0; i < N; i++) sum += copy[i];
    CHECK(sum == 3.0 * N * (N - 1) / 2 + N * N);
    omp_target_free(copy, last);
  }
  for (int i = 0; i < N; i++) CHECK(y[i] == 3 * i + N);
  puts("right");
}
EOF
ferry-cc -O2 --offload-arch=sm_90,gfx942,sim -I "$PROGRAMS" program.c -o program
export DOUBLE_GPUS=2

for backend in cuda hsa; do
  succeeds on_double "$backend" ./program
  prints '^right$'
  # Each of the library's calls fails in turn, until there are no more.
  for ((call = 1; ; call++)); do
    status=0
    DOUBLE_FAIL=$call on_double "$backend" timeout 60 ./program >output 2>&1 || status=$?
    grep -q '^double: failing' output || break
    ((status <= 1)) || { cat output; fail "status $status when $backend call $call failed"; }
    if ((status == 0)); then prints '^right$'; else one_error; fi
  done
  ((call > 30)) || fail "only $call calls of $backend could fail"
done
