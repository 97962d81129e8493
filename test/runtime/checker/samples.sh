#!/usr/bin/env bash
# Each sample is reported with its kind at its line, on cpu and both simulated vendors.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/runtime/checker/faults.bash
source "$FERRY_SOURCE/test/runtime/checker/faults.bash"

for source in "$FERRY_SOURCE"/test/runtime/checker/samples/*; do
  for level in -O0 -O2; do
    ARCHS=cpu,sim build_checked "$source" "$level"
    DEVICES='cpu sim:h100 sim:mi300x' finds_faults "$source"
  done
done
