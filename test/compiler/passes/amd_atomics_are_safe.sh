#!/usr/bin/env bash
# Fortran's atomic addition is one instruction on MI300. On MI200 that instruction would do nothing
# on fine-grained memory, so it is not used unasked.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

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

# Under unified memory the host may update the variable too, and only compare-and-swap sees that.
unified() {
  ferry-fc -O2 -shared -fPIC --offload-arch=gfx942 -fopenmp-force-usm "$@" count.f90 -o count.so
  ferry kernels --extract . count.so >/dev/null
  succeeds llvm-objdump-22 -d count.so.gfx942.hsaco
}
unified
prints 'cmpswap_x2 .* sc1'
never_prints atomic_add_f64
unified -munsafe-fp-atomics
prints atomic_add_f64
