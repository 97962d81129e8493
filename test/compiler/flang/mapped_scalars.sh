#!/usr/bin/env bash
# Flang makes a mapped scalar firstprivate too (fir/maps/region_privates).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
logical :: h
call f
contains
subroutine f
!$omp target data map(tofrom: h)
!$omp target map(tofrom: h)
h = .true.
!$omp end target
if (h) stop
!$omp end target data
end
end
EOF
succeeds "${host[@]}" -mmlir --enable-delayed-privatization-staging -emit-hlfir a.f90
prints "omp.target .*private\(@_QFEh_firstprivate"
