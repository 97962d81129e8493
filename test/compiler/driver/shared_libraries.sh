#!/usr/bin/env bash
# Kernels run from a library's constructor, and from a plug-in that is opened and closed.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

cat >early.c <<'EOF'
int twice(int x);
int computed_early;
__attribute__((constructor)) static void start(void) { computed_early = twice(4); }
EOF
ferry-cc -fPIC -shared twice.c early.c -o libtwice.so
gcc main.c -L. -ltwice -Wl,-rpath,"$PWD"
succeeds ./a.out

cat >host.c <<'EOF'
#include <dlfcn.h>
int main(void) {
  for (int round = 0; round < 3; round++) {
    void* plugin = dlopen("./libtwice.so", RTLD_NOW | RTLD_LOCAL);
    if (!plugin || *(int*)dlsym(plugin, "computed_early") != 8) return 1;
    int (*twice)(int) = (int (*)(int))dlsym(plugin, "twice");
    if (twice(round) != 2 * round || dlclose(plugin) != 0) return 2;
  }
}
EOF
gcc host.c
succeeds ./a.out
