#!/usr/bin/env bash
# Flang marks a member of a c_ptr as a kernel parameter (fir/maps/region_variables).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'END'
subroutine use(address, known)
  use iso_c_binding
  type(c_ptr) :: address
  logical :: known
  !$omp target is_device_ptr(address) map(from: known)
  known = c_associated(address)
  !$omp end target
end
END
succeeds "${host[@]}" -fopenmp-force-usm -emit-llvm a.f90
while read -r _ type; do
  if ((type >> 48 != 0 && type & 0x20)); then exit 0; fi
done < <(grep '^@.offload_maptypes' output | grep -oE 'i64 [0-9]+')
fail "no member is a parameter any more"
