#!/usr/bin/env bash
# The checker links, and checks, a kernel in a static library.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

echo 'void twice(int* v) {
#pragma omp target teams distribute parallel for map(v[0:15])
  for (int i = 0; i < 16; i++) v[i] *= 2;
}' >part.c
echo 'void twice(int*); int main(void) { int v[16] = {0}; twice(v); }' >main.c
succeeds ferry-cc -fsanitize=offload -c part.c main.c
ar rc libpart.a part.o

for flags in -fsanitize=offload -O0; do
  succeeds ferry-cc "$flags" main.o libpart.a -o checked
  fails ./checked
  prints '^part.c:3:[0-9]+: error: out-of-bounds'
done
