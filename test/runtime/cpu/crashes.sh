#!/usr/bin/env bash
# A cpu kernel that crashes is reported at its region's line, and a program's own handlers still work.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >crash.c <<'EOF'
#include <omp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int deep(int n, volatile char* outer) {
  volatile char frame[512];
  frame[n % 512] = outer[0];
  return n < 0 ? 0 : deep(n + 1, frame) + frame[1];
}

static void crash(char how, int zero, uintptr_t page) {
  int result = 0;
#pragma omp target parallel num_threads(2) map(result)  // line 17
  {
    if (how == 'n') *(volatile int*)(intptr_t)zero = 1;
    if (how == 'i' || how == 'r') *(volatile int*)page = 1;
    if (how == 'd') result = (int)page / zero;
    if (how == 's' && omp_get_thread_num() == 0) result = deep(zero, "");
    if (how == 'l')
      for (int i = 0; i <= zero; i++) {
        volatile char large[(1 << 28) + zero];
        result = large[0] = 1;
      }
  }
}

static void crash_on_worker(int zero) {
  int started = 0;
#pragma omp target teams num_teams(2) map(started)  // line 33
  if (omp_get_team_num() == 1) deep(zero, "");
  else sleep(20);
}

static void unprotect(int, siginfo_t* fault, void*) { mprotect(fault->si_addr, 4096, PROT_WRITE); }
static void own_handler(int) { _exit(write(1, "own handler\n", 12) == 12 ? 7 : 8); }

int main(int count, char** arguments) {
  char how = arguments[1][0];
  void* page = mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (how == 'r')
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = unprotect, .sa_flags = SA_SIGINFO}, 0);
  if (count > 2) signal(SIGSEGV, own_handler);
  puts("before");
  if (how == 'w') crash_on_worker(count - 2);
  crash(how, count / 4, (uintptr_t)page);
  if (how == 'h') *(volatile int*)page = 1;
}
EOF
export OMP_NUM_THREADS=2
ulimit -c 0 -s 8192
for level in -O0 -O2; do
  succeeds ferry-cc "$level" -std=gnu23 -w --offload-arch=cpu crash.c -o crash
  while read -r how message; do
    on_x86 || [[ $how != division ]] || continue # Arm gives 0
    fails timeout 60 ./crash "$how"
    one_error
    prints '^before$' "^crash.c:$message"
  done <<'EOF'
null 17: error: null pointer dereferenced .*: a write at 0x0;
invalid 17: error: invalid address .*: a write at 0x[7f]
division 17: error: integer division by zero
stack 17: error: stack overflow .*OMP_STACKSIZE
large 17: error: stack overflow
worker 33: error: stack overflow .* raise OMP_STACKSIZE \(a worker now has 32 MiB\)
EOF
done

succeeds ./crash repaired
fails ./crash null handled
prints 'null pointer dereferenced' '^own handler$'
fails ./crash host handled
prints '^own handler$'
never_prints error
status=0
./crash host >output 2>&1 || status=$?
((status == 139)) || fail "a crash of the host should stay a signal, and gave status $status"
