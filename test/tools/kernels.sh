#!/usr/bin/env bash
# `ferry kernels` reports and extracts each image, and refuses damaged files.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

cp "$FERRY_SOURCE/test/runtime/traces/saxpy.c" .
ferry-cc -O2 --offload-arch=cpu,sm_90,gfx942 saxpy.c -o saxpy
succeeds ferry kernels --extract images saxpy
prints '^saxpy.c:13 +main +gfx942 '
ferry kernels --json saxpy >kernels.json
jq -e '([.[].arch] | sort) == ["cpu", "gfx942", "sm_90"] and all(.file == "saxpy.c" and .line == 13)
       and (.[] | select(.arch == "gfx942") | .registers > 0 and .occupancy == 1 and .spills == 0
            and .shared_bytes == 0 and .stack_bytes == 0 and (.name | endswith("main_l13")))' kernels.json
grep -q '^.target sm_90' images/saxpy.sm_90.ptx
succeeds llvm-readelf-22 -h images/saxpy.gfx942.hsaco images/saxpy.cpu.so
prints 'EM_AMDGPU' 'X86-64|AArch64'
! command -v ptxas >/dev/null || [[ -s images/saxpy.sm_90.cubin ]] || fail "no cubin"

refuses() {
  fails ferry kernels "$1"
  one_error
  prints "$2"
}
refuses saxpy.c 'not an executable or shared library'
refuses absent "cannot read 'absent'"
refuses /bin/sh 'holds no device code'
head -c 3000 saxpy >short
refuses short 'truncated or corrupt'
offset=$(grep -abo FERRYIMG saxpy | head -n 1 | cut -d: -f1)
cp saxpy damaged
printf 'damage' | dd of=damaged bs=1 seek=$((offset + 200)) conv=notrunc status=none
refuses damaged '^damaged: error: a device image is corrupt'
printf '\x7f' | dd of=damaged bs=1 seek=$((offset + 8)) conv=notrunc status=none
refuses damaged 'from a newer Ferry'
