#!/usr/bin/env bash
# Clang still ignores self maps. Once this fails, src/compiler/clang can go.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

echo 'void f(int x) { _Pragma("omp target map(tofrom: x)") x++; }' >plain.c
{ echo '#pragma omp requires self_maps' && sed 's/tofrom/self, tofrom/' plain.c; } >self.c
clang=$(ferry-cc -print-prog-name=clang)
for name in plain self; do
  "$clang" -fopenmp -fopenmp-version=60 -Xclang --offload-targets="$("$clang" -dumpmachine)" \
    -S -emit-llvm $name.c -o - | grep -E '^@.(offload_maptypes|offloading.entry..requires) ' >$name.txt
done
diff plain.txt self.txt
