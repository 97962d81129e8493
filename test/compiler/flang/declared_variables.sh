#!/usr/bin/env bash
# For declared_marks.h and fir/maps/declared_variables.cpp.
# shellcheck disable=SC2016
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

printf '%s\n' 'module m' 'integer :: x' '!$omp declare target(x)' end >m.f90
printf '%s\n' 'use m' 'common /block/ k' '!$omp declare target(/block/)' '!$omp target' 'k = x' \
  '!$omp end target' end >main.f90
succeeds "${host[@]}" -fsyntax-only m.f90
succeeds "${host[@]}" -emit-hlfir main.f90
prints 'capture\(ByCopy\).*name = "x"' 'capture\(ByCopy\).*name = "k"'
