#!/usr/bin/env bash
# An array that a kernel only updates has no copy on each thread's stack.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >sums.c <<'END'
void sums(int n, const double* x, const int* bin, double* a, float* narrow) {
#pragma omp target teams distribute parallel for reduction(+ : a[0 : 256], narrow[0 : 9])
  for (int i = 0; i < n; i++) a[bin[i]] += 2 * x[i], narrow[bin[i] % 9] += x[i];
#pragma omp target teams loop reduction(+ : a[5 : 100000])
  for (int i = 0; i < n; i++) a[bin[i]] -= x[i];
#pragma omp target teams distribute parallel for reduction(+ : a[0 : 40])
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 40; k++) a[k] += x[k * n + i];
#pragma omp target teams distribute reduction(+ : a[0 : 256])
  for (int j = 0; j < n; j++)
#pragma omp parallel for reduction(+ : a[0 : 256])
    for (int i = 0; i < n; i++) a[bin[i]] += x[j * n + i];
}
END
cat >others.cpp <<'END'
#include <algorithm>
#include <cmath>
static void accumulate(double& sum, double x) { sum += x * x; }
void others(int n, const double* x, const int* bin, double* a, float* narrow, unsigned* last) {
#pragma omp target teams distribute parallel for reduction(+ : a[0 : 256])
  for (int i = 0; i < n; i++) accumulate(a[bin[i]], x[i]);
#pragma omp target teams distribute parallel for reduction(max : a[0 : 256], last[0 : 100000])
  for (int i = 0; i < n; i++) {
    if (x[i] > a[bin[i]]) a[bin[i]] = x[i];
    last[bin[i]] = std::max<unsigned>(last[bin[i]], i);
  }
#pragma omp target teams loop reduction(min : narrow[0 : 9])
  for (int i = 0; i < n; i++) narrow[bin[i]] = std::fmin(narrow[bin[i]], float(x[i]));
}
END
cat >sums.f90 <<'END'
subroutine fortran_sums(n, m, x, bin, tensor, forces, open, most)
  real(8) :: x(n, 3, 4), tensor(3, 4), forces(3, 500), open(m), most(500)
  integer :: bin(n)
  !$omp target teams distribute parallel do reduction(+: tensor, forces, open) reduction(max: most)
  do i = 1, n
    tensor = tensor + x(i, :, :)
    forces(:, bin(i)) = forces(:, bin(i)) + x(i, :, 1)
    open(bin(i)) = open(bin(i)) + x(i, 1, 1)
    most(bin(i)) = max(most(bin(i)), x(i, 1, 1), x(i, 2, 1))
  end do
end subroutine
END
ferry-cc -O2 -c -fPIC --offload-arch=gfx942 sums.c
ferry-c++ -O2 -c -fPIC --offload-arch=gfx942 others.cpp
ferry-fc -O2 -shared -fPIC --offload-arch=gfx942 sums.f90 sums.o others.o -o sums.so
ferry kernels --json sums.so >kernels.json
succeeds jq -c '[.[] | .stack_bytes + .spills]' kernels.json
prints '^\[0,0,0,0,0,0,0,0\]$'
