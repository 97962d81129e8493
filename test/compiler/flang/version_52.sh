#!/usr/bin/env bash
# For tree/directives/version_52.cpp, tree/loops/doacross.cpp and tree/disguises.cpp.
# shellcheck disable=SC2016
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

printf '%s\n' 'integer, save :: x' '!$omp declare target enter(x)' '!$omp target map(to, always: x)' \
  '!$omp end target' end >spellings.f90
goes_wrong "${host[@]}" -fopenmp-version=51 -fsyntax-only spellings.f90
prints "ENTER clause is not allowed" "'map-type' should be the last modifier"

loop() { printf '%s\n' '!$omp do ordered(1)' 'do i = 1, 9' "!\$omp ordered $1" 'end do' end >loop.f90; }
loop 'doacross(source:)'
goes_wrong "${host[@]}" -fsyntax-only loop.f90
prints "Could not parse"
loop 'doacross(sink: i - 1)'
goes_wrong "${host[@]}" -emit-hlfir loop.f90
prints "not yet implemented: OMPD_ordered"
