#!/usr/bin/env bash
# An Autoconf project needs only CC.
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
