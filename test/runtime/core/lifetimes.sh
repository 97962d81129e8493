#!/usr/bin/env bash
# Directives work in a plug-in that is opened again and again, in a forked child, and while the program exits.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >plugin.c <<'EOF'
int calls = 10;
#pragma omp declare target(calls)
int call(void) {
  int result = 0;
#pragma omp target map(from : result) nowait
  result = ++calls;
#pragma omp taskwait
  return result;
}
__attribute__((constructor)) static void start(void) { call(); }
EOF
cat >main.c <<'EOF'
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
#include "check.h"

static int kept = 1;

static int next(void) {
  int result = 0;
#pragma omp target map(from : result) map(alloc : kept) nowait
  result = ++kept;
#pragma omp taskwait
  return result;
}

static void* run_for_ever(void* unused) {
  for (;;) check_offloading();
  return unused;
}

static void at_exit(void) { printf("at exit: %d\n", next()); }

int main(int argc, char** argv) {
  atexit(at_exit);
#pragma omp target enter data map(to : kept)
  for (int round = 0; round < 40; round++) {
    void* plugin = dlopen(argv[argc - 1], RTLD_NOW);
    CHECK(plugin && ((int (*)(void))dlsym(plugin, "call"))() == 12);
    dlclose(plugin);
  }
  CHECK(next() == 2);

  pthread_t thread;
  for (int i = 0; i < 2; i++) pthread_create(&thread, NULL, run_for_ever, NULL);
  int status = 1;
  if (fork() == 0) _exit(next() != 3);
  wait(&status);
  CHECK(status == 0);
#pragma omp target map(alloc : kept) nowait
  kept += 100;
}
EOF
succeeds ferry-cc --offload-arch=cpu -shared -fPIC plugin.c -o plugin.so
succeeds ferry-cc --offload-arch=cpu -shared -fPIC -fopenmp-force-usm plugin.c -o unified.so
succeeds ferry-cc --offload-arch=cpu -I"$PROGRAMS" main.c -o main

ulimit -n 32
for _ in 1 2 3; do
  succeeds timeout 60 ./main ./plugin.so
  prints "^at exit: 103$"
done

fails timeout 60 ./main ./unified.so
one_error
prints "unified.so requires unified_shared_memory, but .*main requires no memory mode"
