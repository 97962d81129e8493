#!/usr/bin/env bash
# PTX has the launch bound of thread_limit, global accesses, hardware atomics and plain symbol names;
# another kernel in the program changes none of it.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >kernels.c <<'END'
struct Vector { double* values; };
static double twice(double x) { return 2 * x; }
void déplace(int n, struct Vector* v, double* total) {
#pragma omp target teams distribute parallel for collapse(2) thread_limit(96)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
#pragma omp atomic
      total[j] -= twice(v->values[i]);
}
#ifdef ANOTHER
double another(int n, double* values) {
  double sum = 0;
#pragma omp target teams distribute reduction(+ : sum)
  for (int j = 0; j < n; j++)
#pragma omp parallel for reduction(+ : sum) num_threads(j + 1)
    for (int i = 0; i < n; i++) sum += twice(values[i]);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    double* pair = __builtin_calloc(2, sizeof *pair);
    double* temporary = __builtin_malloc(4 * sizeof *temporary);
    for (int k = 0; k < 4; k++) temporary[k] = values[i] + k + pair[i % 2];
    values[i] = twice(temporary[i % 4]);
    __builtin_free(temporary);
    __builtin_free(pair);
  }
  return sum;
}
#endif
END

# Leaves the first kernel in `output`, without the numbers that labels get from their place in the file.
first_kernel() {
  ferry-cc -O2 -shared -fPIC --offload-arch=sm_90 "$@" kernels.c -o kernels.so
  ferry kernels --extract . kernels.so >/dev/null
  sed -En '/\.entry .*place_l4\(/,/^}/{s/BB[0-9]+_/BB_/g;p}' kernels.so.sm_90.ptx >output
}

first_kernel
prints '\.maxntid 96' 'atom\.global\.add\.f64'
never_prints '\b(ld|st)\.[bfu](32|64)|\.cas\.|(div|rem)\.[su]64|\bcall|\.local|\.shared|\.loc\b'
mv output alone
first_kernel -DANOTHER
diff alone output || fail "the first kernel should not change"
first_kernel -g
prints '\.loc\b'
