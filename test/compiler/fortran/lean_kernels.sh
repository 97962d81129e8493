#!/usr/bin/env bash
# Array syntax and small firstprivate arrays need no heap and no stack, and fill the device.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >a.f90 <<'EOF'
real(8), allocatable :: x(:), y(:)
real(8) :: weights(4)
allocate(x(5000), y(5000))
!$omp target teams workdistribute
y = 3 * x + y
!$omp end target teams workdistribute
!$omp target teams distribute parallel do simd firstprivate(weights)
do i = 1, 5000
  y(i) = weights(mod(i, 4) + 1)
end do
!$omp target
y = 2 * y
x(2:) = x(:4999)
!$omp end target
end
EOF
ferry-fc -O2 -fopenmp-version=60 --offload-arch=sim-nvidia,gfx942 a.f90
succeeds ferry kernels --json a.out
stacks=$(jq -c '[.[] | select(.arch == "gfx942") | .stack_bytes]' output)
[[ $stacks == '[0,0,0]' ]] || fail "stack bytes: $stacks"
succeeds env FERRY_DEVICES=sim LIBOMPTARGET_KERNEL_TRACE=1 ./a.out
prints "tripcount:5000 .*_l5$" "SGN:[67] .*tripcount:5000 .*_l7"

cat >long.f90 <<'EOF'
subroutine fill(x)
  real :: x(:)
  integer(8) :: i
  !$omp target teams loop
  do i = 1, size(x, kind=8)
    x(i) = 1
  end do
end subroutine
EOF
succeeds ferry-fc -O2 --offload-arch=gfx942 -Rpass=ferry -shared -fPIC long.f90
prints "no-loop kernel"

# A loop over assumed-shape arrays is as lean as one over pointers.
ferry-fc -O2 --offload-arch=sm_90,gfx942 "$PROGRAMS/fortran/saxpy.f90"
succeeds ferry kernels --json a.out
jq -e 'map(select(.line == 32)) | length == 2 and all(.mode == "no-loop" and
  (.registers // 0) <= if .arch == "sm_90" then 18 else 12 end)' output || fail "saxpy is not lean"
