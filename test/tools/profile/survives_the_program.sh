#!/usr/bin/env bash
# A crash, an interrupt, a fork or a launcher still leaves every process its own readable profile.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >program.c <<'END'
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
static void work(void) {
#pragma omp target
  {}
}
int main(int argc, char **argv) {
  work();
  if (*argv[1] == 'c') raise(SIGSEGV);
  if (*argv[1] == 'k') raise(SIGKILL);
  if (*argv[1] == 'i') kill(getppid(), SIGTERM), pause();
  if (*argv[1] == 'f' && fork() == 0) work(), work(), exit(0);
  wait(NULL);
  return 3;
}
END
ferry-cc --offload-arch=cpu program.c -o program

ends_with() {
  local expected=$1 status=0
  shift
  ferry profile --json profile.json -- "$@" 2>output || status=$?
  ((status == expected)) || fail "status $status, not $expected, from: $*"
}

ends_with 3 ./program exit
jq -e '.processes[0].finished and .kernels[0].calls == 1' profile.json
for ending in 139:crash 137:kill 143:interrupt; do
  ends_with "${ending%:*}" ./program "${ending#*:}"
  prints 'did not run to its end'
  jq -e '(.processes[0].finished | not) and .kernels[0].calls == 1' profile.json
done

ends_with 3 ./program fork
jq -e '(.processes | length) == 2 and .kernels[0].calls == 3' profile.json
ends_with 3 sh -c 'OMPI_COMM_WORLD_RANK=1 ./program exit; OMPI_COMM_WORLD_RANK=0 ./program exit'
jq -e '[.processes[].rank] == [0, 1]' profile.json
OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_LOCAL_SIZE=4 ends_with 3 ./program exit
jq -e '[.processes[].rank] == [2]' profile.rank2.json

LIBOMPTARGET_PROFILE=trace.json fails ./program exit
jq -e '[.traceEvents[] | select(.cat == "kernel")] | length == 1' trace.json
