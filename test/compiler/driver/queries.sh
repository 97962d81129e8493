#!/usr/bin/env bash
# Questions that build systems ask a compiler get the front end's answers.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

for compiler in ferry-cc ferry-c++ ferry-fc; do
  succeeds "$compiler" --version
  prints '(clang|flang) version 22' '^Ferry [0-9]'
  succeeds "$compiler" --help
  prints "^Usage: ${compiler//+/.} " --offload-arch
done
succeeds ferry-cc -dumpmachine
prints "^$HOSTTYPE-"
fails ferry-cc
prints 'no input files'
