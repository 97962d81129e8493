#!/usr/bin/env bash
# What version 1 of each format stored still links, runs and loads. The files in 1/ were made from
# the sources beside them by commit 1816354, with -O2 --offload-arch=cpu,sim-nvidia, or for
# libtotal_amd.so gfx942,sim-amd.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"
on_x86 || skip "that release ran on x86-64 only"

stored=$FERRY_SOURCE/test/stored/1
ferry-cc -c --offload-arch=cpu,sim-nvidia "$stored/main.c"
ferry-fc --offload-arch=cpu,sim-nvidia main.o "$stored/scale.o" "$stored/fields.o" \
  -L"$stored" -ltotal -Wl,-rpath,"$stored"
for device in cpu sim; do
  FERRY_DEVICES=$device OMP_TARGET_OFFLOAD=mandatory succeeds ./a.out
  prints "first is 24"
done
echo 'int total(const int*, int); int main() { return total((int[]){3, 4}, 2) != 7; }' >amd.c
ferry-cc --offload-arch=sim-amd amd.c -L"$stored" -ltotal_amd -Wl,-rpath,"$stored" -o amd
succeeds on_double hsa ./amd
ferry-fc "$stored/later.o" -o later
succeeds ./later
succeeds ferry kernels "$stored/libtotal.so"
prints "total.c:3"
succeeds ferry profile --load "$stored/recording"
prints "^scale +scale.c:6 +1 " "^total +total.c:3 +1 "

# This executable was also given -fsanitize=offload.
for device in cpu sim; do
  checked() { FERRY_DEVICES=$device LD_LIBRARY_PATH=$FERRY_BUILD/lib/ferry "$stored/checked" "$@"; }
  succeeds checked
  fails checked stale
  prints '^checked.c:11:.* stale-read: the host reads values\[7\]'
  fails checked two words
  prints '^checked.c:9:.* data-race: .* of sum'
done
