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
