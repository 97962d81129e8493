#!/usr/bin/env bash
# Builds whose regions could not reach a device are refused, with the way out.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

ferry-cc -E twice.c -o twice.i
fails ferry-cc -c twice.i
prints "'twice.i' has target constructs, but was preprocessed for the host alone"
fails ferry-cc -static main.c twice.c
prints "'twice.c' has device code, which a -static program cannot load"
fails ferry-cc -fopenmp=libgomp -c twice.c
prints "Ferry runs on LLVM's libomp"
fails ferry-c++ -x cuda -c twice.c
prints 'Ferry does not compile CUDA or HIP'
echo end >a.f90
fails ferry-cc -c a.f90
prints "'a.f90' is Fortran; compile it with ferry-fc"
fails ferry-fc a.f90 twice.c
prints "'twice.c' is not Fortran; compile it with ferry-cc"
