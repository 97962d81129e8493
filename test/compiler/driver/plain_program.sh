#!/usr/bin/env bash
# A program with no target region builds and runs, also without OpenMP or statically.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >plain.c <<'EOF'
#include <stdio.h>
int main(void) {
#ifdef _OPENMP
  printf("OpenMP %d\n", _OPENMP);
#else
  puts("serial");
#endif
}
EOF
ferry-cc plain.c
succeeds ./a.out
prints '^OpenMP 202011$'
ferry-cc -fno-openmp -static plain.c
succeeds ./a.out
prints '^serial$'
