#!/usr/bin/env bash
# A `linear` step that Clang would not pass into the region is refused, with a way out that works.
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
