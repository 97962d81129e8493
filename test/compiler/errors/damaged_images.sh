#!/usr/bin/env bash
# A program whose image is corrupt, or from a newer Ferry, says so when it runs.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

ferry-cc --offload-arch=cpu "$FERRY_SOURCE"/test/compiler/driver/sources/*.c -o good
image=$(grep -abo FERRYIMG good | cut -d: -f1)
refuses() {
  cp good bad
  printf '%s' "$2" | dd of=bad bs=1 seek=$((image + $1)) conv=notrunc status=none
  fails ./bad
  prints "$3"
  one_error
}

refuses 500 garbage 'a device image is corrupt'
refuses 8 9 'a device image is from a newer Ferry'
refuses 20 9 'a device image is truncated'
