#!/usr/bin/env bash
# A map that cannot be honoured ends the program with one message, which names the variable and the line.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >maps.c <<'EOF'
#include <omp.h>
#include <stdlib.h>
int main(int argc, char** argv) {
  double* values = calloc(100, sizeof *values);
  long huge = 1L << 50, negative = -argc;
  char fault = argv[1][0];
#pragma omp target enter data map(present, to : values[0:10]) if (fault == 'p')
#pragma omp target update from(present : values[0:10]) if (fault == 'u')
#pragma omp target enter data map(alloc : values[0:huge]) if (fault == 'm')
#pragma omp target enter data map(to : values[0:negative]) if (fault == 'n')
#pragma omp target enter data map(to : values[0:10]) device(fault == 'd' ? 5 : 0)
#pragma omp metadirective default(target update to(values[0:3:argc]) if (fault == 's'))
  if (fault == 'f') omp_target_free(values, 0);
#pragma omp parallel num_threads(4) if (fault == 't')
#pragma omp target map(values[5:10]) nowait
  values[5] = 1;
#pragma omp taskwait
}
EOF
succeeds ferry-cc --offload-arch=cpu maps.c -o maps

refuses() {
  fails ./maps "$1"
  one_error
  prints "$2"
}

refuses present "^maps.c:7:1: error: 'values\[0:10\]' \(80 bytes at 0x[0-9a-f]+\) is not present on device 0"
refuses update "^maps.c:8:1: error: 'values\[0:10\]' .* is not present"
refuses memory "^maps.c:9:1: error: out of memory on device 0 .*8.0 PiB of 'values\[0:huge\]'"
refuses negative "^maps.c:10:1: error: 'values\[0:negative\]' has a negative size"
refuses device "^maps.c:11:1: error: there is no device 5: the program has 1 device,"
refuses stride "^maps.c:12:[0-9]+: error: cannot update 'values\[0:3:argc\]'.*variable stride"
refuses free "^ferry: error: omp_target_free was given 0x"
for threads in one team; do
  refuses $threads "^maps.c:15:1: error: 'values\[5:10\]' .* overlaps 'values\[0:10\]' .* already mapped"
done
