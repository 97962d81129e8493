#!/usr/bin/env bash
# The kernel trace has its fields in order, and the debug trace narrates each step.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

ferry-cc -O2 --offload-arch=sim-amd,gfx942 "$FERRY_SOURCE/test/runtime/traces/saxpy.c" -o saxpy
export FERRY_DEVICES=sim:mi300x
registers=$(ferry kernels --json saxpy | jq '.[] | select(.arch == "sim-amd") | .registers')
LIBOMPTARGET_KERNEL_TRACE=1 succeeds ./saxpy
prints "^DEVID: 0 SGN:[67] ConstWGSize:[0-9]+ args: 3 teamsXthrds:\(40X 256\) reqd:\(0X 0\) \
lds_usage:0B sgpr_count:[0-9]+ vgpr_count:$registers sgpr_spill_count:0 vgpr_spill_count:0 \
tripcount:10000 rpc:0 n:__omp_offloading_.*_main_l13$"
never_prints ' us: '
LIBOMPTARGET_KERNEL_TRACE=2 succeeds ./saxpy
prints '^DEVID' ' us: kernel __omp' ' us: copy host to device, 80000 bytes of x\[0:n\]'
LIBOMPTARGET_DEBUG=1 succeeds ./saxpy
prints 'Looking up mapping.* of y\[0:n\]: present' 'Allocated 80000 bytes' 'Launching target execution'
