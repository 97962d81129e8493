#!/usr/bin/env bash
# A kept recording loads again; a truncated, corrupt or newer one gets one clear error.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

ferry-cc -O2 --offload-arch=cpu "$FERRY_SOURCE/test/tools/profile/map_every_step.c" -o program
succeeds ferry profile --save kept --json first.json -- ./program
succeeds ferry profile --load kept --json second.json
cmp first.json second.json
fails ferry profile --save kept -- ./program
prints 'holds a recording already'

log=$(echo kept/*)
for size in 10 500; do
  head -c "$size" "$log" >short
  fails ferry profile --load short --json never.json
  one_error
  prints "the profile 'short' is truncated.*record it again"
  [[ ! -e never.json ]] || fail "left an output file"
done

overwrite() {
  cp "$log" changed
  printf '%b' "$2" | dd of=changed bs=1 seek="$1" conv=notrunc status=none
}
overwrite 8 '\x7f'
fails ferry profile --load changed
prints 'from a newer Ferry'

# Any other damage gives a report or an error, never a crash.
RANDOM=1
for _ in {1..150}; do
  overwrite $((RANDOM % 900)) "\\x$(printf %02x $((RANDOM % 256)))"
  status=0
  ferry profile --load changed --html page.html --trace trace.json >output 2>&1 || status=$?
  ((status <= 1)) || fail "status $status"
done

fails ferry profile -- ./absent
prints "cannot run './absent'"
