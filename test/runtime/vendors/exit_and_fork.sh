#!/usr/bin/env bash
# A vendor's library is not called once it has shut down, nor by a forked child on its way out.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >ends.cpp <<'EOF'
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#pragma omp begin declare target
struct OnDevice {
  int value = 1;
  ~OnDevice() { value = 0; }
} on_device;
#pragma omp end declare target

// Made before the first directive, and so destroyed after whatever that starts.
struct OnHost {
  int value = 0;
  bool fetches = false;
  ~OnHost() {
#pragma omp target update from(value) if (fetches)
#pragma omp target exit data map(delete : value)
    printf("ends with %d\n", value);
  }
} on_host;

int main(int, char** arguments) {
  char how = arguments[1][0];
  int* value = &on_host.value;
#pragma omp target enter data map(to : value[0])
#pragma omp target map(alloc : value[0])
  *value = on_device.value + 6;
  int status = 0;
  if (fork() == 0) {
#pragma omp target if (how == 'c') map(alloc : value[0])
    *value = 0;
    exit(0);
  }
  wait(&status);
  printf("child's status %d\n", status);
  on_host.fetches = how == 'f';
}
EOF
succeeds ferry-c++ -O1 --offload-arch=sm_90,gfx942,sim ends.cpp -o ends

succeeds on_double cuda timeout 60 ./ends plain
prints "^child's status 0$"
succeeds on_double hsa timeout 60 ./ends fetch
prints "^child's status 0$" '^ends with 7$'
succeeds on_double hsa timeout 60 ./ends child
prints "^child's status 256$" 'error: a forked child cannot use the GPUs'
