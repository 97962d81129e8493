#!/usr/bin/env bash
# What omp_target_is_accessible says of a variable does not hold for the next one at its address.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >vouched.c <<'END'
#include <omp.h>
__attribute__((noinline)) static void fill(int ask) {
  int array[64], *v = array;
  if (ask && !omp_target_is_accessible(v, sizeof array, omp_get_default_device())) return;
#pragma omp target firstprivate(v)
  v[5] = 1;
}
int main(int count, char** words) {
  fill(1);
  fill(count == 1);
}
END
ferry-cc -O2 -g -fopenmp-version=51 -fsanitize=offload --offload-arch=cpu vouched.c
succeeds ./a.out
never_prints .
fails ./a.out without-asking
prints unmapped-access vouched.c:6
