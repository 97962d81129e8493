#!/usr/bin/env bash
# Tests one step of the device link alone: step.sh STEP.ll
#
# The file's line "; RUN: ARGUMENTS" is for ferry-opt, and ends with that step's name. What ferry-opt
# prints must match the file's CHECK lines (see LLVM's FileCheck), and must not without the step.
file=$(realpath "$1")
# shellcheck source=test/common.sh
source "$(dirname "$0")/common.sh"
on_x86 || ! grep -q x86 "$file" || skip "this IR is x86's"
step=$(basename "$file" .ll)
line=$(sed -n 's/^; RUN: //p' "$file")
[[ $line == *[=,]"$step" ]] || fail "the RUN line should end with $step"

read -ra arguments <<<"$line"
expect=succeeds
if grep -q '^; CHECK: error:' "$file"; then expect=fails; fi
$expect ferry-opt "${arguments[@]}" "$file"
FileCheck-22 "$file" <output

read -ra arguments <<<"${line%"$step"}"
succeeds ferry-opt "${arguments[@]}" "$file"
if FileCheck-22 "$file" <output 2>/dev/null; then fail "the checks also hold without $step"; fi
