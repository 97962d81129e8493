#!/usr/bin/env bash
# A strided update of the device is one packed transfer, which leaves the gaps alone.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >halo.f90 <<'EOF'
real(8) :: a(6, 500), expected(6, 500)
a = 1
!$omp target enter data map(to: a)
a = reshape([(i, i = 1, size(a))], shape(a))
write (0, '(a)') 'start'
!$omp target update to(a(2, :), a(4:5, 500:1:-2))
write (0, '(a)') 'end'
expected = 1
expected(2, :) = a(2, :)
expected(4:5, 2::2) = a(4:5, 2::2)
!$omp target exit data map(from: a)
if (any(a /= expected)) error stop 'wrong values'
!$omp target
!$omp end target
end
EOF
ferry-fc --offload-arch=cpu,sm_90,gfx942,sim halo.f90 -o halo

copies_are() {
  DOUBLE_TRACE=1 succeeds on_double "$1" ./halo
  local calls
  calls=$(sed -n '/^start/,/^end/s/^double: \(.*\(copy\|cpy\)\)/\1/p' output | xargs)
  [[ $calls == "$2 $2" ]] || fail "$1 made these copies: $calls"
}

copies_are cuda cuMemcpy2DAsync_v2
copies_are hsa hsa_amd_memory_async_copy_rect
for device in cpu sim; do
  FERRY_DEVICES=$device LIBOMPTARGET_INFO=32 succeeds ./halo
  sizes=$(sed -n '/^start/,/^end/s/.*Copying data.*\(Size=[0-9]*\).*/\1/p' output | xargs)
  [[ $sizes == "Size=4000 Size=4000" ]] || fail "$device reported these copies: $sizes"
done
HSA_ENABLE_SDMA=0 succeeds on_double hsa ./halo
