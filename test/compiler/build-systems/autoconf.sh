#!/usr/bin/env bash
# An Autoconf project needs only CC or FC.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

command -v autoconf >/dev/null || skip "autoconf is not installed"
printf '%s\n' 'AC_INIT([ordinary], [1])' AC_PROG_CC AC_OPENMP 'AC_CONFIG_FILES([Makefile])' AC_OUTPUT \
  >configure.ac
printf '%s\n' 'CC = @CC@' 'CFLAGS = @CFLAGS@ @OPENMP_CFLAGS@' 'main: main.o twice.o' >Makefile.in
autoconf
succeeds ./configure CC=ferry-cc
prints 'support OpenMP... none needed'
succeeds make
succeeds ./main

# These are Libtool's commands for a Fortran compiler that it does not know.
# shellcheck disable=SC2016
printf '%s\n' 'module counts' 'integer :: total = 1' contains 'subroutine bump' '!$omp target map(total)' \
  'total = total + 1' '!$omp end target' end end >counts.f90
printf '%s\n' 'use counts' 'call bump' 'if (total /= 2) error stop' end >user.f90
succeeds ferry-fc -c counts.f90
ar rc libparts.a counts.o
succeeds ferry-fc -shared --whole-archive libparts.a --no-whole-archive -soname libcounts.so.7 -o libcounts.so.7
never_prints .
succeeds readelf -d libcounts.so.7
prints 'soname: \[libcounts.so.7\]'
ferry-fc user.f90 libcounts.so.7 -rpath "$PWD"
succeeds ./a.out
