#!/usr/bin/env bash
# Each fault of faults/maps.c is reported at its line, and its corrected twin is not.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/runtime/checker/faults.bash
source "$FERRY_SOURCE/test/runtime/checker/faults.bash"

check_cases maps.c
