#!/usr/bin/env bash
# After main calls pthread_exit, other threads can offload, and the process ends with the last.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >leave.c <<'EOF'
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void* work(void* main_thread) {
  pthread_join(*(pthread_t*)main_thread, NULL);
  usleep(200000);
  int v[4096];
#pragma omp target teams distribute num_teams(4) map(from : v) nowait
  for (int i = 0; i < 4096; i++) v[i] = i == 7 ? printf("kernel\n") < 0 : i;
  usleep(1000);
#pragma omp taskwait
  printf("last %d\n", v[4095]);
  return NULL;
}

int main(void) {
  static pthread_t self, other;
  self = pthread_self();
  pthread_create(&other, NULL, work, &self);
  pthread_exit(NULL);
}
EOF
succeeds ferry-cc --offload-arch=cpu,sim-nvidia leave.c -o leave
for device in cpu sim; do
  FERRY_DEVICES=$device succeeds timeout -s KILL 60 ./leave
  prints '^kernel$' '^last 4095$'
done
