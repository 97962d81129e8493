#!/usr/bin/env bash
# Fortran's atomic addition is one instruction on MI300. On MI200 that instruction would do nothing
# on fine-grained memory, so it is not used unasked.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

cat >count.f90 <<'END'
subroutine count(n, totals)
  real(8), allocatable :: totals(:)
  !$omp target teams distribute parallel do
  do i = 1, n
    !$omp atomic
    totals(mod(i, 8) + 1) = totals(mod(i, 8) + 1) + 1
  end do
end subroutine
END
ferry-fc -O2 -shared -fPIC --offload-arch=gfx90a,gfx942 count.f90 -o count.so
ferry kernels --extract . count.so >/dev/null
succeeds llvm-objdump-22 -d count.so.gfx942.hsaco
prints global_atomic_add_f64
never_prints 'cmpswap|flat_'
succeeds llvm-objdump-22 -d count.so.gfx90a.hsaco
prints global_atomic_cmpswap
