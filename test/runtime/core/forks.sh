#!/usr/bin/env bash
# A child that is forked while other threads offload can offload too.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >forks.c <<'EOF'
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include "check.h"

static atomic_int stop;
static int table[64];

// The child must not find the table mapped by a region that will never end.
static int work(int value) {
  int sum = 0;
#pragma omp target parallel for num_threads(2) reduction(+ : sum) map(to : table)
  for (int i = 0; i < 64; i++) {
#pragma omp critical
    sum += table[i];
  }
  return sum == value;
}

static void* keep_working(void* unused) {
  while (!stop) free(malloc(work(0)));
  return unused;
}

static void hold_lock(int seconds) {
#pragma omp target
#pragma omp critical
#if !defined(__NVPTX__)
  sleep(seconds);
#else
  ;
#endif
}

static void* hold_lock_for_long(void* unused) { return hold_lock(30), unused; }

static void fork_and_work(void) {
  int status = 1;
  if (fork() == 0) {
    alarm(20);
    table[3] = 5;
    _exit(!work(5));
  }
  wait(&status);
  CHECK(status == 0);
}

int main(int count, char** arguments) {
  pthread_t thread;
  pthread_create(&thread, NULL, count > 1 ? hold_lock_for_long : keep_working, NULL);
  if (count > 1) {
    usleep(500000);
    fork_and_work();
    _exit(0);
  }
  CHECK(work(0));
  for (int i = 0; i < 100; i++) fork_and_work();
  stop = 1;
  pthread_join(thread, NULL);
}
EOF
succeeds ferry-cc -O1 --offload-arch=cpu,sim-nvidia -I"$PROGRAMS" forks.c -o plain
succeeds ferry-cc -O1 --offload-arch=cpu -fsanitize=offload -I"$PROGRAMS" forks.c -o checked

FERRY_DEVICES=sim succeeds timeout 120 ./plain
for program in plain checked; do
  FERRY_DEVICES=cpu succeeds timeout 120 ./$program
  FERRY_DEVICES=cpu succeeds timeout 120 ./$program behind-a-long-kernel
done
