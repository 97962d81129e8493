#!/usr/bin/env bash
# Plug-ins share a variable on a device exactly when they share it on the host, and it outlasts the
# one that was loaded first.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/libraries/libraries.bash
source "$FERRY_SOURCE/test/compiler/libraries/libraries.bash"

cat >plugin.c <<'EOF'
int count = 0;
#pragma omp declare target(count)
int next(void) {
#pragma omp target
  count++;
#pragma omp target update from(count)
  return count;
}
EOF
cat >host.c <<'EOF'
#include <dlfcn.h>
#include <stdio.h>
int count = 0;
static int next(void* plugin) { return ((int (*)(void))dlsym(plugin, "next"))(); }
int main(void) {
  void* first = dlopen("libfirst.so", RTLD_NOW);
  next(first);
  void* second = dlopen("libsecond.so", RTLD_NOW);
  next(second);
  dlclose(first);
  printf("%d\n", next(second));
}
EOF
ferry-cc --offload-arch=cpu,sim-nvidia "${shared[@]}" plugin.c -o libfirst.so
cp libfirst.so libsecond.so
gcc host.c -o apart
gcc host.c -rdynamic -o together
for device in cpu sim; do
  FERRY_DEVICES=$device succeeds ./apart
  prints '^2$'
  FERRY_DEVICES=$device succeeds ./together
  prints '^3$'
done
