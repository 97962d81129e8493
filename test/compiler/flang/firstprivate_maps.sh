#!/usr/bin/env bash
# Flang maps the original of a firstprivate array like any other (fir/maps/region_privates).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
integer :: values(5)
!$omp target firstprivate(values)
values(1) = 0
!$omp end target
end
EOF
succeeds "${host[@]}" -mmlir --enable-delayed-privatization-staging -emit-hlfir a.f90
prints "map_clauses\(tofrom\).* var_ptr_ptr"
