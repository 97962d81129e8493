#!/usr/bin/env bash
# Device code survives -S, -flto, -save-temps, -r and --gc-sections.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

ferry-cc -c main.c
links() {
  ferry-cc main.o "$@"
  succeeds ./a.out
}

ferry-cc -S twice.c
links twice.s
ferry-cc -O2 -flto -c twice.c
links -flto -fuse-ld=lld twice.o -Wl,--gc-sections
ferry-cc -save-temps -c twice.c
ferry-cc -r main.o twice.o -o both.o
ferry-cc both.o -s -Wl,--gc-sections
succeeds ./a.out
