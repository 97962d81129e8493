#!/usr/bin/env bash
# Flang passes a character of length 1 by value (repairs/character_scalars).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"
# shellcheck source=test/flang/stock.bash
source "$FERRY_SOURCE/test/flang/stock.bash"

succeeds "${host[@]}" -emit-hlfir "$PROGRAMS/fortran/scalars.f90"
prints 'capture\(ByCopy\).*name = "letter"'
