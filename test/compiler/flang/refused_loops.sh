#!/usr/bin/env bash
# Flang refuses `parallel loop`, and `order` on `loop` and `distribute` (tree/loops/spellings).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >nested.f90 <<'EOF'
integer :: sums(6), part
!$omp target teams distribute private(part)
do j = 1, 6
  part = j
  !$omp parallel loop bind(parallel), reduction(+: part)
  do i = 1, 50
    part = part + i
  end do
  !$omp end parallel loop
  sums(j) = part
end do
if (any(sums /= [(1275 + j, j = 1, 6)])) error stop
end
EOF
cat >order.f90 <<'EOF'
integer :: a(90), total
!$omp target teams loop order(concurrent)
do i = 1, 90
  a(i) = i
end do
total = 0
!$omp target teams distribute parallel do reduction(+: total), order(reproducible: concurrent)
do i = 1, 90
  total = total + a(i)
end do
if (total /= 4095) error stop
end
EOF
goes_wrong "${host[@]}" -fsyntax-only nested.f90
prints "Could not parse"
goes_wrong "${host[@]}" -emit-llvm order.f90
prints "Unhandled clause order"
for program in nested order; do
  ferry-fc -O2 --offload-arch=cpu,sim $program.f90
  for device in cpu sim:h100; do succeeds env FERRY_DEVICES=$device OMP_TARGET_OFFLOAD=mandatory ./a.out; done
done
