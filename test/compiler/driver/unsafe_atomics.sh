#!/usr/bin/env bash
# An object remembers -munsafe-fp-atomics, and only then does gfx90a get its hardware atomic add.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >a.c <<'EOF'
void add(double* sums, const int* where, int n) {
#pragma omp target teams distribute parallel for is_device_ptr(sums, where)
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    sums[where[i]] += 1;
  }
}
EOF
disassemble() {
  ferry-cc -O2 -fPIC --offload-arch=gfx90a "$@" -c a.c
  ferry-cc -shared a.o -o a.so
  ferry kernels --extract images a.so >/dev/null
  succeeds "$(ferry-cc -print-prog-name=llvm-objdump)" -d images/*.hsaco
}

disassemble
never_prints atomic_add_f64
disassemble -munsafe-fp-atomics
prints atomic_add_f64

# Programs for AMD's compilers give hints. The one that Ferry could not honour is refused.
cat >hint.c <<'EOF'
#include <omp.h>
void add(double* sum) {
#pragma omp target is_device_ptr(sum)
#pragma omp atomic hint(HINT)
  *sum += 1;
}
EOF
hinted() { ferry-cc --offload-arch=gfx90a -c hint.c "$@"; }
succeeds hinted -DHINT=AMD_safe_fp_atomics
succeeds hinted -DHINT=AMD_fast_fp_atomics -munsafe-fp-atomics
fails hinted -DHINT=AMD_safe_fp_atomics -munsafe-fp-atomics
prints "drop -munsafe-fp-atomics"
