#!/usr/bin/env bash
# -fno-vectorize, given when a file is compiled, keeps its kernels on the cpu device scalar.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

disassemble() {
  ferry-cc -O3 --offload-arch=cpu "$@" -c "$FERRY_SOURCE/test/runtime/traces/saxpy.c" -o saxpy.o
  ferry-cc saxpy.o -o saxpy
  succeeds ./saxpy
  succeeds ferry kernels --extract images saxpy
  succeeds llvm-objdump-22 -d images/saxpy.cpu.so
}

disassemble
prints 'addpd|fmla.*\.2d'
disassemble -fno-vectorize
never_prints 'addpd|fmla.*\.2d'
