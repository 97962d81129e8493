#!/usr/bin/env bash
# Standard input, response files, odd paths and CRLF line ends all give device code.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

ferry-cc -c main.c
ferry-cc -x c -c - -o piped.o <twice.c
ferry-cc main.o piped.o
succeeds ./a.out

odd="déjà \"vu\" \$x/a b"
mkdir -p "$odd"
sed 's/$/\r/' twice.c >"$odd/twice é.c"
printf '%q\n' --offload-arch=cpu main.o -o "out put" >flags
TMPDIR=$PWD/$odd ferry-cc @flags "$odd/twice é.c"
succeeds "./out put"
[[ $(find "$odd" -mindepth 1 | wc -l) == 1 ]] || fail "temporary files were left"
