#!/usr/bin/env bash
# Each step of the device link has a test in ir/, in `common` or in the folder of its device.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

# has_tests FOLDERS FERRY-OPT-ARGUMENT...
has_tests() {
  local step folder
  succeeds ferry-opt --list "${@:2}"
  prints '^internalize$'
  while read -r step; do
    for folder in common $1; do
      if [[ -e $FERRY_SOURCE/test/compiler/passes/ir/$folder/$step.ll ]]; then continue 2; fi
    done
    fail "the step $step needs a test: see test/step.sh"
  done <output
}

for options in -O0 -fsanitize=offload --offload-arch=cpu; do has_tests cpu "$options"; done
has_tests "gpu sim" --offload-arch=sim-nvidia
has_tests "gpu sim" --offload-arch=sim-amd -fsanitize=offload
