#!/usr/bin/env bash
# On gfx942, OpenMP kernels in C and Fortran take about the resources of hand-written HIP ones.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/passes/twins.bash
source "$FERRY_SOURCE/test/compiler/passes/twins.bash"

bitcode=/usr/lib/$HOSTTYPE-linux-gnu/amdgcn/bitcode
[[ -f $bitcode/ocml.bc ]] || skip "the package rocm-device-libs is not installed"
libraries=()
for name in ocml oclc_{{daz_opt,unsafe_math,finite_only}_off,correctly_rounded_sqrt_on,isa_version_940}; do
  libraries+=(-Xclang -mlink-builtin-bitcode -Xclang "$bitcode/$name.bc")
done
succeeds clang-22 -x hip -O3 --offload-arch=gfx942 --offload-device-only -nogpulib -nogpuinc \
  "${libraries[@]}" -S "$SUITE/twins.hip" -o twins.s
jq -Rs '[capture("\\.group_segment_fixed_size: (?<shared>\\d+)[\\s\\S]*?" +
                 "\\.name: +(?<key>\\w+)_twin\\s+\\.private_segment_fixed_size: (?<stack>\\d+)" +
                 "[\\s\\S]*?\\.vgpr_count: +(?<registers>\\d+)\\s+\\.vgpr_spill_count: (?<spills>\\d+)"; "g")
         | .value = {registers: (.registers | tonumber), spills: (.spills | tonumber),
                     stack_bytes: (.stack | tonumber), shared_bytes: (.shared | tonumber)}]
        | from_entries' twins.s >twins.json
compare_with_twins gfx942 12
