#!/usr/bin/env bash
# A CMake project with FindOpenMP, a static library and Fortran modules needs only CC and FC.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

CC=ferry-cc FC=ferry-fc succeeds cmake -G Ninja -S "$FERRY_SOURCE/test/compiler/build-systems/project" -B .
prints 'Found OpenMP_C:' 'Found OpenMP_Fortran:'
succeeds ninja
succeeds ./program
succeeds ninja
prints 'no work to do'
