#!/usr/bin/env bash
# Truncated, corrupt, newer and foreign objects and archives are refused by name.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

ferry-cc --offload-arch=cpu -c main.c twice.c
unit=$(grep -abo FERRYOBJ twice.o | cut -d: -f1)
refuses() {
  fails ferry-cc main.o "$1"
  prints "$2"
  one_error
  [[ ! -e a.out ]] || fail "a program was left"
}
patched() {
  cp twice.o bad.o
  printf '%s' "$2" | dd of=bad.o bs=1 seek=$((unit + $1)) conv=notrunc status=none
}

patched 300 garbage
refuses bad.o "the device code in 'bad.o' is corrupt; compile it again"
ar rc libbad.a bad.o
refuses libbad.a "the device code in 'libbad.a\(bad.o\)' is corrupt"
patched 8 9
refuses bad.o "'bad.o' is from a newer Ferry \(object format 57; this one reads up to 1\)"
head -c 2000 twice.o >short.o
refuses short.o "'short.o' is truncated or corrupt"
ar rc libwhole.a twice.o
head -c 2000 libwhole.a >libshort.a
refuses libshort.a "'libshort.a.*' is truncated or corrupt"
objcopy --rename-section .ferry.units=.llvm.offloading twice.o foreign.o
refuses foreign.o "'foreign.o' holds another compiler's device code"
