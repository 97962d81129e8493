#!/usr/bin/env bash
# A relaxed atomic min or max of reals reads the variable, and writes only a new record.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >least.c <<'END'
void least(int n, const double* x, double* result, double* before) {
#pragma omp target teams distribute parallel for map(to : x[0 : n]) map(*result, before[0 : n])
  for (int i = 0; i < n; i++)
#pragma omp atomic compare capture
  {
    before[i] = *result;
    if (x[i] < *result) { *result = x[i]; }
  }
}
END
cat >most.f90 <<'END'
interface
  subroutine least(n, x, result, before) bind(c)
    integer, value :: n
    real(8) :: x(n), result, before(n)
  end subroutine
end interface
integer, parameter :: n = 1000
real(8) :: x(n), before(n), low(1), high(1)
x = [(mod(37 * i, n) - 400, i = 1, n)]
low = 1d9; high = -1d9
call least(n, x, low(1), before)
if (low(1) /= -400 .or. count(before == 1d9) /= 1 .or. any(before < -400)) error stop 'min'
!$omp target teams distribute parallel do
do i = 1, n
  !$omp atomic capture
  before(i) = high(1)
  high(1) = max(high(1), x(i))
  !$omp end atomic
end do
if (high(1) /= 599 .or. count(before == -1d9) /= 1 .or. any(before > 599)) error stop 'max'
end
END
ferry-cc -O2 -c --offload-arch=sim,sm_90 least.c
ferry-fc -O2 --offload-arch=sim,sm_90 most.f90 least.o -o both
for seed in 1 2 3; do succeeds env FERRY_DEVICES=sim:h100 FERRY_SIM_SEED=$seed ./both; done

# Each kernel's reads, comparisons and atomics, in order.
ferry kernels --extract . both >/dev/null
grep -oE '\.entry|ld\.relaxed|setp\.[a-z]+\.[fb]64|atom\.' both.sm_90.ptx | tr '\n' ' ' >output
prints '\.entry ld\.relaxed setp\.[a-z]+\.f64 atom\.' \
  '\.entry ld\.relaxed setp\.[a-z]+\.f64 setp\.(eq|ne)\.b64 atom\.'
