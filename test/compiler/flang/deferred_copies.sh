#!/usr/bin/env bash
# Flang allocates the descriptor of a deferred firstprivate array outside the loop that frees it
# (fir/maps/region_privates).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >a.f90 <<'EOF'
real :: weights(3), seen
integer :: round
do round = 1, 3
  weights = round
  call mark()
  !$omp target nowait firstprivate(weights) map(from: seen)
  seen = weights(2)
  !$omp end target
  weights = 0
  !$omp taskwait
  if (seen /= round) error stop
end do
end
subroutine mark()
end
EOF
succeeds "${host[@]}" -mmlir --enable-delayed-privatization-staging -emit-llvm a.f90
sed -i '/call void @mark_/,$d' output
prints "@malloc\(i64 48\)"
ferry-fc --offload-arch=cpu a.f90
MALLOC_PERTURB_=1 succeeds ./a.out
