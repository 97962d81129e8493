#!/usr/bin/env bash
# A profile shows the run as it is without one: it adds no wait, and each queue has its own track.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >overlap.c <<'END'
#include "check.h"

static int sent[1 << 15], changed[1 << 15], small[64];

int main(void) {
  int total = 0, private[64] = {3};
  for (int step = 0; step < 3; step++) {
#pragma omp target map(to : sent) map(changed, small) firstprivate(private)
    changed[0] += sent[0] + ++small[0] + private[0];
  }
#pragma omp target data map(total)
#pragma omp parallel num_threads(2)
  {
#pragma omp barrier
#pragma omp target map(total)
#pragma omp atomic
    total++;
#pragma omp barrier
  }
  CHECK(total == 2 && changed[0] == 15);
}
END
cat >chain.c <<'END'
#include "check.h"

int main(void) {
  int total = 0, private[64] = {1};
#pragma omp target data map(total)
  {
    for (int link = 0; link < 500; link++) {
#pragma omp target nowait map(total) depend(inout : total) firstprivate(private)
      total += private[0];
    }
#pragma omp taskwait
  }
  CHECK(total == 500);
}
END
for program in overlap chain; do
  ferry-cc -O2 --offload-arch=cpu,sm_90,gfx942,sim -I"$PROGRAMS" $program.c -o $program
done

# The spans of each queue's track, in the order of their starts.
tracks='[.traceEvents[] | select(.cat == "kernel" or .cat == "copy")] | group_by(.tid) | map(sort_by(.ts))'
# shellcheck disable=SC2016 # jq's variables
in_turn='all(. as $spans | range(1; length) | $spans[. - 1].ts + $spans[. - 1].dur <= $spans[.].ts + 0.002)'

for device in cpu sim cuda hsa; do
  succeeds on_double $device ferry profile --trace trace.json --json profile.json -- ./overlap
  jq -e "$tracks | length == 2 and $in_turn" trace.json
  jq -e '[.traceEvents[].args.name // empty] | contains(["device 0 queue 0", "device 0 queue 1"])' trace.json
  jq -e '([.kernels[].calls] | sort) == [2, 3] and all(.kernels[]; .time_ns > 0)' profile.json
  # What a kernel changed has not made a round trip, though it lands where it was sent from.
  jq -e '[.findings[] | select(.kind | test("transfer|trip")) | [.variable, .kind, .count]] | sort
         == [["changed", "round-trip", 2], ["sent", "duplicate-transfer", 2], ["small", "round-trip", 2]]' \
    profile.json
done

work() { DOUBLE_TRACE=1 succeeds on_double "$@" && grep -cE 'Synchronize|Memcpy|async_copy$' output; }
for backend in cuda hsa; do
  [[ $(work $backend ./overlap) == "$(work $backend ferry profile -- ./overlap)" ]] ||
    fail "the profiler changed the waits or the copies on $backend"
  # The doubles run nothing until it is waited for, so in a chain the host is well ahead.
  succeeds on_double $backend ferry profile --trace trace.json -- ./chain
  jq -e "$tracks | $in_turn" trace.json
  jq -e 'def spans(name): [.traceEvents[] | select(.ph == "X" and (.name | startswith(name)))] | sort_by(.ts);
         [spans("target"), spans("main")] | transpose
         | length == 500 and (map(select(.[0].ts + .[0].dur < .[1].ts)) | length > 100)' trace.json
done
