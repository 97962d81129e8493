#!/usr/bin/env bash
# On sm_90, OpenMP kernels in C and Fortran take about the resources of hand-written CUDA ones.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/passes/twins.bash
source "$FERRY_SOURCE/test/compiler/passes/twins.bash"

nvcc=$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)
[[ -x $nvcc ]] || skip "nvcc is not installed"
succeeds "$nvcc" -O3 -arch=sm_90 -cubin -Xptxas -v "$SUITE/twins.cu" -o twins.cubin
jq -Rs '[capture("properties for (?<key>\\w+)_twin\\s+(?<stack>\\d+) bytes stack frame, " +
                 "(?<spilt>\\d+) bytes spill.*\\n.*Used (?<registers>\\d+)" +
                 "(.* (?<shared>\\d+) bytes smem)?"; "g")
         | .value = {registers: (.registers | tonumber), spills: ((.spilt | tonumber) / 4),
                     stack_bytes: (.stack | tonumber), shared_bytes: (.shared // 0 | tonumber)}]
        | from_entries' output >twins.json
compare_with_twins sm_90 18

# A block kernel's barriers are the hardware's.
for source in c fortran; do
  ferry kernels --extract . $source.so >/dev/null
  sed -En '/\.entry .*tiled_matmul/,/^}/p' $source.so.sm_90.ptx >output
  prints 'bar(rier)?\.sync'
  never_prints '\b(atom|call)\b'
done
