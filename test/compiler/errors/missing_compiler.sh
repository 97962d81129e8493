#!/usr/bin/env bash
# A missing front end is named, with the package that has it.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

FERRY_LLVM_ROOT=/nowhere fails ferry-cc -c twice.c
prints "cannot find clang at '/nowhere/bin/clang'; install the package clang-22"
one_error
FERRY_LLVM_ROOT=/nowhere fails ferry-fc -c a.f90
prints 'install the package flang-22'
FERRY_LLVM_ROOT=/nowhere fails ferry doctor
prints 'missing +C compiler.*install the package clang-22'
