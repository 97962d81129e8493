#!/usr/bin/env bash
# A Meson project needs only CC.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

command -v meson >/dev/null || skip "meson is not installed"
cat >meson.build <<'EOF'
project('ordinary', 'c')
twice = shared_library('twice', 'twice.c')
executable('program', 'main.c', link_with: twice)
EOF
CC=ferry-cc succeeds meson setup out
succeeds ninja -C out
succeeds out/program
