#!/usr/bin/env bash
# Flang passes a character of length 1 by value (fir/maps/region_privates).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'END'
subroutine set()
  character :: letter
  !$omp target
  letter = 'b'
  !$omp end target
end
END
succeeds "${host[@]}" -emit-hlfir a.f90
prints 'char<1>.*capture\(ByCopy\)'

# It also makes firstprivate an array of a procedure's host that has_device_addr names.
sed -n '/^subroutine outer/,$p' "$PROGRAMS/fortran/needless_copies.f90" >b.f90
succeeds "${host[@]}" -mmlir --enable-delayed-privatization-staging -emit-hlfir b.f90
prints 'omp.private.*on_device_firstprivate'
