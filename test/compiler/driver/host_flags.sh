#!/usr/bin/env bash
# Flags that mean nothing to a GPU apply to the host and leave the devices' code whole.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

own=(-mcpu=native -mbranch-protection=standard)
if on_x86; then own=(-march=native -fveclib=libmvec -fcf-protection); fi
succeeds ferry-cc --offload-arch=cpu,sm_90,gfx942 -O2 -Werror "${own[@]}" -g -gz \
  -gsplit-dwarf -fsanitize=address,undefined -fstack-protector-strong --coverage \
  -Xopenmp-target -O1 -Xarch_host -fno-plt main.c twice.c
never_prints .
ASAN_OPTIONS=detect_leaks=0 FERRY_DEVICES=cpu succeeds ./a.out
