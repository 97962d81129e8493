#!/usr/bin/env bash
# The cpu device starts workers only for work that repays them, and only on its share of the cores.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >threads.c <<'EOF'
#define _GNU_SOURCE
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static void report(const char* after) {
  char command[100];
  snprintf(command, sizeof command, "echo %s $(cat /proc/%d/task/*/comm | grep -c ferry-cpu)",
           after, getpid());
  if (system(command) != 0) exit(1);
}
int main(int count, char**) {
  double x[1000] = {0};
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 1000; i++) x[i] += i;
  report("light");
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 2; i++)
    for (int k = 0; k < count; k++) x[i] = x[i] * x[i] + k;
  report("unbounded");
  int ids[64];
#pragma omp target parallel num_threads(64) map(from : ids)
  {
#pragma omp taskwait
    ids[omp_get_thread_num()] = gettid();
  }
  int cores = 1;
  for (int i = 1; i < 64; i++) cores += ids[i] != ids[i - 1];
  printf("cores %d\n", cores);
}
EOF
succeeds ferry-cc -O2 -std=c23 --offload-arch=cpu threads.c -o threads

OMP_NUM_THREADS=4 succeeds ./threads
prints '^light 0$' '^unbounded 1$' '^cores 4$'
OMP_NUM_THREADS=1 OMP_NUM_THREADS_DEV=3 succeeds ./threads
prints '^cores 3$'
unset OMP_NUM_THREADS
OMPI_COMM_WORLD_LOCAL_RANK=1 OMPI_COMM_WORLD_LOCAL_SIZE=$(nproc --all) succeeds ./threads
prints '^unbounded 0$' '^cores 1$'
