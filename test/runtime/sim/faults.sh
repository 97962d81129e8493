#!/usr/bin/env bash
# A kernel that faults, hangs or is too big for the model ends with one error at its source line.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

source=$FERRY_SOURCE/test/runtime/sim/faults.c
ferry-cc -O2 -fopenmp-extensions --offload-arch=sim "$source" -o faults

# reports FAULT MARK MESSAGE
reports() {
  local line
  line=$(grep -n "FAULT: $2\$" "$source" | cut -d: -f1)
  fails timeout 60 ./faults "$1"
  one_error
  prints "faults.c:$line(:[0-9]+)?: error: .*$3"
}

export FERRY_SIM_TIMEOUT=1
for model in h100 mi300x; do
  export FERRY_DEVICES=sim:$model:2
  reports host_pointer follow "host pointer dereferenced: a read of 4 bytes.*in the kernel at"
  reports null_pointer follow "null pointer dereferenced"
  reports other_device follow "another device's memory"
  reports past_the_end follow "past the end of a device allocation"
  reports freed follow "freed device memory"
  reports host_function host_function "host pointer dereferenced: a call"
  reports other_stack other_stack "another thread's private memory"
  reports wild_index wild_index "check the index$"
  reports skipped_barrier skipped_barrier "barrier deadlock: 1 of the team's 128 threads"
  reports endless_wait endless_wait "endless wait"
  reports recursion recursion "stack overflow"
  reports large_frame large_frame "cannot launch.*bytes of stack a thread"
  reports large_shared large_shared "shared memory"
  # x86 traps by itself, with no line.
  reports division "$(on_x86 && echo division || echo divisor)" "division by zero"
  reports trap trap "trapped"
done

FERRY_DEVICES=sim:h100 reports misaligned follow "misaligned address"
FERRY_DEVICES=sim:mi300x succeeds ./faults misaligned
FERRY_DEVICES=sim:mi300x HSA_XNACK=1 succeeds ./faults host_pointer
FERRY_DEVICES=sim:mi300x HSA_XNACK=1 reports unmapped_pointer follow "invalid address"

# The simulator's signal handler leaves the host's own crashes alone.
status=0
(ulimit -c 0; ./faults host_crash; exit) 2>/dev/null || status=$?
((status == 128 + 11)) || fail "a host segfault gave status $status"
