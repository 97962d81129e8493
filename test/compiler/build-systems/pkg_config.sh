#!/usr/bin/env bash
# GCC links an archive of device code, given the flags from pkg-config.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

command -v pkg-config >/dev/null || skip "pkg-config is not installed"
ferry-cc -c twice.c
ar rc libtwice.a twice.o
read -ra libraries < <(PKG_CONFIG_PATH=$FERRY_BUILD/lib/pkgconfig pkg-config --libs ferry)
for compiler in gcc ferry-cc; do
  "$compiler" main.c libtwice.a "${libraries[@]}"
  succeeds ./a.out
  [[ $(ferry kernels --json a.out | jq 'map(select(.arch == "cpu")) | length') == 1 ]] ||
    fail "$compiler should link the image once"
done
