#!/usr/bin/env bash
# Flags that mean nothing to a GPU apply to the host and leave the devices' code whole.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"
cp "$FERRY_SOURCE"/test/driver/sources/*.c .

succeeds ferry-cc --offload-arch=cpu,sm_90,gfx942 -O2 -Werror -march=native -fveclib=libmvec -g -gz \
  -gsplit-dwarf -fsanitize=undefined -fstack-protector-strong -fcf-protection --coverage \
  -Xarch_device -DON_DEVICE -Xarch_host -DON_HOST main.c twice.c
never_prints .
FERRY_DEVICES=cpu succeeds ./a.out
