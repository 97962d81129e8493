#!/usr/bin/env bash
# In the compiler, only passes/openmp spells the names of the OpenMP runtime's entry points.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

succeeds grep -rl __kmpc_ "$FERRY_SOURCE/src/compiler"
prints /passes/openmp/
if grep -v /passes/openmp/ output; then fail "these should ask a view in passes/openmp"; fi
