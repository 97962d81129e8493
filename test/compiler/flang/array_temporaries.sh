#!/usr/bin/env bash
# Flang takes a needless temporary from the heap in each iteration (fir/arrays/temporaries).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
type body
  real :: x(300), v(300)
end type
type(body) :: bodies(9)
real :: t(200)
!$omp target teams distribute parallel do private(t)
do i = 1, 9
  t = bodies(i)%v(:200)
  t = t + bodies(i)%x(:200)
  bodies(i)%x = bodies(i)%x + t(i) * bodies(i)%v
end do
end
EOF
succeeds "${nvidia[@]}" -emit-llvm a.f90
prints "call.*@malloc"
succeeds env FERRY_DUMP_IR=ir ferry-fc -O2 --offload-arch=gfx942 a.f90
succeeds cat ir/gfx942.00.input.ll
never_prints "call.*@malloc"
