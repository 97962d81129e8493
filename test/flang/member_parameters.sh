#!/usr/bin/env bash
# Flang marks a member of a c_ptr as a kernel parameter (repairs/member_parameters).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"
# shellcheck source=test/flang/stock.bash
source "$FERRY_SOURCE/test/flang/stock.bash"

succeeds "${host[@]}" -emit-llvm "$PROGRAMS/fortran/scalars.f90"
for type in $(grep '^@.offload_maptypes' output | grep -oE 'i64 [0-9]+' | cut -d' ' -f2); do
  if ((type >> 48 != 0 && type & 0x20)); then exit 0; fi
done
fail "no member is a parameter any more"
