#!/usr/bin/env bash
# A value that Clang would lose on the way into or out of a region is refused, with a way out.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

cat >a.c <<'EOF'
int main(void) {
  int sum = 0, two = 2;
#pragma omp target parallel for linear(sum : two) MORE
  for (int i = 0; i < 10; i++) sum += 2;
  return sum != 20;
}
EOF
fails ferry-cc --offload-arch=cpu -DMORE= a.c
prints "^a.c:3:46: error: .*add 'firstprivate\(two\)'"
one_error
ferry-cc --offload-arch=cpu '-DMORE=firstprivate(two)' a.c
succeeds ./a.out

cat >pointer.c <<'EOF'
int main(void) {
  int values[8] = {0}, *cursor = values;
#pragma omp target data map(values)
  BEFORE {
#pragma omp target simd linear(cursor)
    for (int i = 0; i < 4; i++) *cursor++ = i;
  }
  return AFTER;
}
EOF
succeeds ferry-cc -c -DBEFORE= -DAFTER=0 pointer.c
fails ferry-cc -c -DBEFORE= '-DAFTER=*cursor' pointer.c
prints "^pointer.c:5:32: error: .*advance the pointer on the host"
fails ferry-cc -c '-DBEFORE=for (int k = 0; k < 2; k++)' -DAFTER=0 pointer.c
one_error

cat >triangle.c <<'EOF'
int main(void) {
  int cells[4][4], i, k;
#pragma omp target
#pragma omp parallel for collapse(2) lastprivate(INDEX)
  for (i = 0; i < 4; i++)
    for (k = START; k < 4; k++) cells[i][k] = 0;
}
EOF
succeeds ferry-cc -c -DINDEX=i -DSTART=i triangle.c
succeeds ferry-cc -c -DINDEX=k -DSTART=0 triangle.c
fails ferry-cc -c -DINDEX=k -DSTART=i triangle.c
prints "^triangle.c:4:50: error: .*compute it after the loops"

cat >deferred.c <<'EOF'
void start(int count) {
  int values[8] = {0};
#pragma omp target nowait firstprivate(VARIABLE)
  (void)VARIABLE;
}
EOF
succeeds ferry-cc -c -fopenmp-offload-mandatory -DVARIABLE=count deferred.c
fails ferry-cc -c -fopenmp-offload-mandatory -DVARIABLE=values deferred.c
prints "^deferred.c:3:40: error: .*OMP_TARGET_OFFLOAD=mandatory"

cat >iterator.c <<'EOF'
void send(int* values) {
#pragma omp target update to(iterator(i = 0 : 4) : values[i])
}
EOF
fails ferry-cc -c iterator.c
prints "^iterator.c:2:27: error: .*put the directive in a loop"

cat >conditions.c <<'EOF'
#include <omp.h>
int main(int argc, char** argv) {
  int value = 1, device = argc - 1;
#pragma omp target nowait(argc > 1) map(value)
  value++;
#pragma omp metadirective when(target_device = {device_num(device)} : parallel)
  {}
#pragma omp metadirective when(user = {condition(2 > 1 && argc)} : parallel)
  {}
  return value != 2;
}
EOF
succeeds ferry-cc -fopenmp-version=60 --offload-arch=cpu conditions.c
prints "^conditions.c:4:20: warning: .*always waits" "^conditions.c:6:60: warning: .*never matches" \
  "^conditions.c:8:59: warning: .*never matches"
succeeds ./a.out
