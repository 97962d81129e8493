#!/usr/bin/env bash
# A floating-point reduction gives the same bits in whatever order the teams and threads run.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >sum.c <<'END'
#include <stdio.h>
int main(void) {
  float sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(90) thread_limit(70)
  for (int i = 1; i < 20000; i++) sum += (i % 2 ? 1e4f : -1e4f) / (i % 977 + 1);
  printf("%a\n", sum);
}
END
# Magnitudes far apart, of both signs, so that the order of any two additions would show.
cat >arrays.c <<'END'
#include <math.h>
#include <stdio.h>
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define SUM(size, ...)                                                       \
  {                                                                          \
    static double a[size];                                                   \
    PRAGMA(omp target __VA_ARGS__ parallel for reduction(+ : a))             \
    for (int i = 0; i < kCount; i++) a[i % (size) % 7 * ((size) / 7)] += x[i]; \
    for (int k = 0; k < 7; k++) printf("%a ", a[k * ((size) / 7)]);          \
  }
enum { kCount = 3000 };
int main(void) {
  double x[kCount];
  for (int i = 0; i < kCount; i++) x[i] = ldexp(sin(i), i * 37 % 190 - 90);
  for (int i = 0; i < kCount / 2; i += 2) x[kCount - 1 - i] = -x[i];
  SUM(7, teams distribute)
  SUM(70, teams distribute)
  SUM(70, )
  SUM(7000, teams distribute)
  puts("");
}
END
cat >arrays.f90 <<'END'
real(8), allocatable :: a(:)
real(8) :: x(3000)
x = [(scale(sin(real(i, 8)), mod(37 * i, 190) - 90), i = 1, 3000)]
do n = 7, 7007, 7000
  a = [(0, i = 1, n)]
  !$omp target teams distribute parallel do reduction(+: a)
  do i = 1, 3000
    a(mod(i, 7) + 1) = a(mod(i, 7) + 1) + x(i)
  end do
  !$omp target parallel do reduction(+: a)
  do i = 1, 3000
    a(mod(i, 7) + 1) = a(mod(i, 7) + 1) + x(i) / 3
  end do
  write (*, '(7z17)', advance='no') a(:7)
  !$omp target teams distribute parallel do reduction(*: a)
  do i = 1, 3000
    a(mod(i, 7) + 1) = -a(mod(i, 7) + 1) * (1 + fraction(x(i)) / 9)
  end do
  !$omp target parallel do reduction(*: a)
  do i = 1, 3000
    a(mod(i, 7) + 1) = a(mod(i, 7) + 1) / (1 + fraction(x(i)) / 7)
  end do
  write (*, '(7z17)', advance='no') a(:7)
end do
end
END
ferry-cc -O2 --offload-arch=sim sum.c -o sum
ferry-cc -O2 --offload-arch=sim arrays.c -lm -o c_arrays
ferry-fc -O2 --offload-arch=sim arrays.f90 -o fortran_arrays
for program in sum c_arrays fortran_arrays; do
  for model in h100 mi300x; do
    for seed in {1..10}; do
      FERRY_DEVICES=sim:$model FERRY_SIM_SEED=$seed "./$program" | cksum
    done | sort -u >output
    [[ $(wc -l <output) == 1 ]] || fail "$program should give one result on sim:$model"
  done
done

cat >product.f90 <<'END'
complex, allocatable :: odds(:)
!$omp target teams distribute parallel do reduction(*: odds)
do i = 1, 9
  odds = odds * i
end do
end
END
succeeds ferry-fc -c --offload-arch=sim product.f90
prints 'product.f90:2:.*warning: on a GPU the last bits of this reduction may differ'
