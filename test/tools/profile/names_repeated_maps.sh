#!/usr/bin/env bash
# The profiler names each needless copy and allocation with its bytes, and its advice removes them.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cp "$FERRY_SOURCE/test/tools/profile/map_every_step.c" .
line=$(grep -n 'omp target' map_every_step.c | cut -d: -f1)
ferry-cc -O2 --offload-arch=cpu map_every_step.c -o wasteful
succeeds ferry profile --json before.json -- ./wasteful
prints "map_every_step.c:$line: duplicate-transfer: x: .*49 times, 98.0 MiB" \
  "^main +map_every_step.c:$line +50 .* 200.0 MiB +100.0 MiB"

bytes=$((49 * 8 << 18))
succeeds jq -r '.findings[] | "\(.kind) \(.variable) \(.line) \(.bytes)"' before.json
sort output | diff - <(printf "%s $line $bytes\n" 'duplicate-transfer '{x,y} 'repeated-allocation '{x,y,z})
jq -e '[.findings[].wasted_ns] | . == (sort | reverse)' before.json

jq -r '[.findings[].advice | split("`")[1]] | unique[]' before.json >advice
sed "$((line - 2))r advice" map_every_step.c >mended.c
ferry-cc -O2 --offload-arch=cpu mended.c -o mended
succeeds ferry profile --json after.json -- ./mended
jq -e '.findings == [] and .kernels[0].calls == 50' after.json
