#!/usr/bin/env bash
# Flang passes an optional scalar to a kernel by value (fir/maps/region_privates).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
if (total() /= 3 .or. total(5) /= 15 .or. total(scale=2d0) /= 6) error stop
contains
  integer function total(each, scale)
    integer, optional :: each
    real(8), optional :: scale
    integer :: cells(3)
    !$omp target teams distribute parallel do map(from: cells)
    do i = 1, 3
      cells(i) = 1
      if (present(each)) cells(i) = each
    end do
    !$omp target
    if (present(scale)) cells = cells * scale
    !$omp end target
    total = sum(cells)
  end function
end
EOF
succeeds "${host[@]}" -mmlir --enable-delayed-privatization-staging -emit-hlfir a.f90
prints "var_ptr\(.*, f64\).*capture\(ByCopy\)"
for level in -O0 -O2; do
  ferry-fc "$level" --offload-arch=cpu,sim-amd a.f90
  for device in cpu sim:mi300x; do FERRY_DEVICES=$device succeeds ./a.out; done
done
