#!/usr/bin/env bash
# Flags that mean nothing to a GPU apply to the host and leave the devices' code whole.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

succeeds ferry-cc --offload-arch=cpu,sm_90,gfx942 -O2 -Werror -march=native -fveclib=libmvec -g -gz \
  -gsplit-dwarf -fsanitize=address,undefined -fstack-protector-strong -fcf-protection --coverage \
  -Xopenmp-target -O1 -Xarch_host -fno-plt main.c twice.c
never_prints .
ASAN_OPTIONS=detect_leaks=0 FERRY_DEVICES=cpu succeeds ./a.out
