#!/usr/bin/env bash
# Each bit of LIBOMPTARGET_INFO prints its own phrases, with names and lines, without -g.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cp "$FERRY_SOURCE/test/runtime/traces/saxpy.c" .
ferry-cc -O2 --offload-arch=cpu saxpy.c -o saxpy
succeeds ./saxpy
never_prints .

address='0x[0-9a-f]{16}'
entry="HstPtrBegin=$address, TgtPtrBegin=$address, Size=80000"
declare -A phrases=(
  [1]='Entering OpenMP kernel at saxpy.c:13:1 with [0-9]+ arguments'
  [2]="Mapping exists with $entry, DynRefCount=0 \(decremented\), HoldRefCount=0, Name=y\[0:n\]"
  [4]='pointer mappings after block at saxpy.c:13:1'
  [8]="Creating new map entry with $entry, DynRefCount=1, HoldRefCount=0, Name=x\[0:n\]"
  [16]='Launching kernel __omp_offloading_.*_main_l13 with [0-9]+ blocks and [0-9]+ threads'
  [32]="Copying data from host to device, HstPtr=$address, TgtPtr=$address, Size=80000, Name=x\[0:n\]"
)
for bit in "${!phrases[@]}"; do
  LIBOMPTARGET_INFO=$bit succeeds ./saxpy
  for other in "${!phrases[@]}"; do
    if ((other == bit)); then prints "${phrases[$other]}"; else never_prints "${phrases[$other]}"; fi
  done
done
LIBOMPTARGET_INFO=-1 succeeds ./saxpy
prints "${phrases[@]}" ' to\(x\[0:n\]\)\[80000\]$' 'firstprivate\(n\)\[4\] \(implicit\)' \
  "Removing map entry with $entry" 'Copying data from device to host, TgtPtr=.*Name=y\[0:n\]'

succeeds ./saxpy 32
prints 'Copying.*Name=x'
never_prints 'Name=y'
succeeds ./saxpy 0 dump
prints "$address $address 80000 +1 +0 +y\[0:n\]"

LIBOMPTARGET_INFO=all fails ./saxpy
prints "LIBOMPTARGET_INFO is 'all'"

echo 'int main(int n, char **unmapped) {
#pragma omp target
  n = !unmapped;
}' >absent.c
ferry-cc --offload-arch=cpu absent.c -o absent
LIBOMPTARGET_INFO=64 succeeds ./absent
prints 'variable unmapped does not have a valid device counterpart'
